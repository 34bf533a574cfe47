"""What an import took and what it skipped."""

import msgspec


class Remark(msgspec.Struct, frozen=True):
    file: str
    text: str

    def __str__(self) -> str:
        return f"{self.file}: {self.text}"


class Summary(msgspec.Struct):
    imported: int = 0
    already_known: int = 0
    without_data: int = 0
    refused: list[Remark] = []
    warnings: list[Remark] = []
    taken: dict[str, int] = {}

    @property
    def files(self) -> int:
        return self.imported + self.already_known + self.without_data + len(self.refused)

    def __str__(self) -> str:
        taken = ", ".join(f"{kind}: {count:,}" for kind, count in self.taken.items())
        skipped = {
            "already imported": self.already_known,
            "without health data": self.without_data,
            "refused": len(self.refused),
        }
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items() if count)
        return (
            f"Imported {self.imported:,} of {self.files:,} file(s)"
            + (f" ({taken})." if taken else ".")
            + (f" Skipped {reasons}." if reasons else "")
        )
