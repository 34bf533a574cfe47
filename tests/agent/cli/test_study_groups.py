import numpy as np
import pytest
from scipy import stats


@pytest.fixture
def study(cli, tmp_path):
    def run(text, *options, status=0):
        (tmp_path / "table.csv").write_text(text)
        call = "study", "groups", tmp_path / "table.csv", "--value", "score", "--group", "arm", *options
        return cli(*call, status=status).stderr if status else cli.json(*call)

    return run


def test_the_papers_comparison(cli, reference, tmp_path):
    table, plots = reference / "heart-rate/statlog_heart.csv", tmp_path / "plots.svg"
    found = cli.json("study", "groups", table, "--value", "max_hr", "--group", "disease", "--plots", plots)
    expected = {
        "0": [158.48, 1.57, 155.4, 161.6, 19.41, 1.10, 17.4, 21.7],
        "1": [139.40, 2.07, 135.3, 143.5, 22.98, 1.42, 20.4, 25.9],
    }
    for label, group in found["groups"].items():
        assert [*group["mean"].values(), *group["sigma"].values()] == pytest.approx(expected[label], abs=0.06)
        assert all(
            0.02 < share < 0.98
            for share in [*group["prior_check"].values(), *group["posterior_check"].values()]
        )
    assert found["mean_difference"]["mean"] == pytest.approx(19.09, abs=0.02)
    assert found["p_mean_greater"] > 0.9999
    assert found["p_individual_greater"] == pytest.approx(0.736, abs=0.001)
    assert "Posterior predictive median" in plots.read_text()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e7])
def test_weak_priors_agree_with_welch_on_any_scale(study, scale):
    random = np.random.default_rng(0)
    a, b = random.normal(5, 1, 60) * scale, random.normal(5.3, 2, 80) * scale
    found = study("arm,score\n" + "".join(f"{n},{v:.9g}\n" for n, part in (("b", b), ("a", a)) for v in part))
    assert (found["priors"], list(found["groups"])) == ("weak", ["a", "b"])
    assert found["groups"]["a"]["mean"]["mean"] == pytest.approx(a.mean(), rel=1e-3)
    welch = stats.ttest_ind(a, b, equal_var=False, alternative="less").pvalue
    assert found["p_mean_greater"] == pytest.approx(welch, abs=0.01)


def test_a_prior_that_does_not_suit_fails_its_check(study):
    table = "Trial\n\narm;score\na;1,5\nA;2\na;NA\nb;3\nb;4,5\nc;1\n"
    found = study(table, "--only", "a", "--only", "b", "--mean-prior", "a=100,1", "--sigma-prior", "a=20,10")
    assert found["groups"]["a"]["observed"]["mean"] == 1.75
    assert found["groups"]["a"]["prior_check"]["mean"] == 0


@pytest.mark.parametrize("rows", ["", "a,1\na,2\n", "a,1\na,1\nb,1\nb,2\n"])
def test_too_little_gives_a_reason_and_no_number(study, rows):
    found = study("arm,score\n" + rows)
    assert (found["status"], found["p_mean_greater"]) == ("not_enough_data", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("arm,points\na,1\n", "no column 'score'"),
        ("arm,score\na,1\nb,high\n", "row 3: 'high'"),
        ('arm,score\na,"1,234"\nb,900\n', "thousands or decimals"),
        ("arm,score\na,1\nb,2\nc,3\n", "--only"),
    ],
)
def test_a_refusal_names_its_cause(study, text, cause):
    assert cause in study(text, status=1)
