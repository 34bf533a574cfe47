"""What the name of a column means, in the languages that apps and people write."""

import re
from functools import lru_cache

from drivers.exports.grid import number
from drivers.exports.words import fold

# Patterns for folded text. `_` stands for an optional space, and `<` and `>` for the ends of a word.
SYSTOLIC = """<(pressione|tension|pressao|presion|pa|ta)_max> <alta> <high_bp <sys(?!tem) <sis>
    <sist(?!em) systol szisztol систол <сис> συστολ <skurcz <sbp> <pas> <tas> <сад> <upper> <top>
    <ober(er|e)?> bovendruk ylapaine overtry(ck|kk?) <buyuk> <massima> <maxima> верхн <horni> 最高 収縮
    收缩 收縮 高压 高壓 上压 上壓 수축 최고 tam_thu الانقباضي انقباضي <סיסטול ตัวบน ค่าบน ซิสโต ^上$"""
DIASTOLIC = """<(pressione|tension|pressao|presion|pa|ta)_min> <bai?[jx]a> <low_bp <dias?> <diast diastol
    diasztol д[иі]астол <диа> διαστολ rozkurcz <dbp> <pad> <tad> <дад> <lower> <bottom> <unter(er|e)?>
    onderdruk alapaine undertry(ck|kk?) <kucuk> <minima> нижн <dolni> 最低 拡張 舒张 舒張 低压 低壓 下压
    下壓 이완 확장 최저 tam_truong انبساطي <דיאסטול ตัวล่าง ค่าล่าง diyastol ไดแอสโต ^下$"""
PULSE = """<pul[sz] <pols <pouls> <polso> <bpm> <hr> <hf> <fc> <pr> <pul> heart_(rate|beat) beats_per
    herzfreq herzschlag hartslag <syke> <tetno> <tep> <tepov <nab.z> <nadi> <battit <batiment <latidos>
    cardia[cq] пульс пулс <чсс> σφυγμ παλμ 脈拍 脉搏 脈搏 心率 心拍 心跳 맥박 심박 nhip_tim <mach> نبض
    דופק ชีพจร denyut ^frequenza$ ^脈$"""
DATE = """<date datum <fecha <data> <dato> <day> <tag> <jour> <giorno> <dag> <dzien> paivamaara <pvm>
    <paiva> <tarih tanggal tarikh <ngay> <kuupaev> дата ημερομ 日付 日期 測定日 年月日 날짜 일자 تاريخ
    תאריך วันที่"""
TIME = """<time <when> <uhrzeit <zeit <heure <hora <ora> <orario> <tijd <tid <klock <klokk <aika>
    kellonaika <godzina> <czas> <cas> <ido> idopont <saat> <waktu> <jam> <gio> <vrijeme> время <час>
    <ωρα> 時刻 時間 时间 日時 시간 시각 일시 وقت שעה เวลา messzeit ^(klo?|uur)$"""
SUMMARY = """<avg> average <mean> <target <goal> <limit <ziel mittel schnitt <moyenne> <media> promedio
    gemiddeld 平均 평균 средн"""
MORNING = """morning <am> morgen <fruh <matin <manana> <mattin <manha> ochtend <morgon <aamu <rano>
    <sabah> утр 朝 早 上午 아침 오전"""
MIDDAY = "<noon> midday <lunch <mittag <midi> mediodia <pranzo> <middag> <день> 昼 中午 점심"
AFTERNOON = "afternoon nachmittag apres_midi <tarde> pomeriggio"
EVENING = """evening <pm> <night bedtime abend <soir <noche> <sera> <noite> avond <kvall <aften <kveld
    <ilta wieczor <vecer <aksam> вечер 夜 晚 晩 下午 저녁 오후"""
NOTES = """<not[aei] <comm?ent <komment <remar <bemerk <anmerk <opmerk <observa <memo <uwagi <med[is] <sympt
    <sleep <schlaf примеч коммент заметк メモ 備考 备注 備註 메모"""
NEGATIVE = """<(false|no|n|not|none|nein|nicht|keine?|non|pas|aucun|nao|nee|niet|geen|nej|inte|ikke|ej|ei)>
    <(nie|ne|nem|nu|sin|sem|falsch|faux|falso|hayir|tidak|khong|нет|не|δεν|οχι)> <undetect <nedetek
    <nezjist <nedetect algilanmadi 未 なし 無 无 否 없 않 안_됨 미감지 ไม่"""
POSITIVE = """<(true|yes|y|x|ja|oui|si|sim|tak|ano|igen|da|kylla|evet|wahr|vrai|vero|verdadero|да)>
    detect detek erkannt rilevat wykryt havait upptack registrer oppdaget algilandi обнаруж 検出 あり 有
    是 检测 偵測 감지 있 <detet terdeteksi phat_hien ตรวจพบ"""

# The first that fits. A name is matched without what it has in brackets, but for the two pressures.
MEANINGS = {
    "pressure": """^(bp|blood_pressure|blutdruck|bloeddruk|pressione|血压|血圧)$ ^tension(_arterielle)?$
        ^presion_arterial$""",
    "oxygen": "<v_o2 <v_co2",
    "irregular": """rhythmusstor irregul irregol <ihb> arr?h?[yi]th?m unregelm onregelm oregelb uregelm
        nieregul nepravid epasaann duzensiz аритм нерегул 不規則 不规则 不整 不齐 불규칙
        khong_đeu tidak_teratur ผิดปกติ""",
    "movement": """<mov> movement beweg movimi?ento mouvement <rorelse kroppsrorelse <ruch <pohyb <liike
        hareket движен 体動 体动 움직임 身体移动 身體[移晃]動 cu_đong chuyen_đong gerakan เคลื่อนไหว""",
    "loose_cuff": "^loose_cuff$",
    "bad_position": "^bad_position$",
    "zone": """time_zone zeitzone fuseau zona_horaria fuso tijdzone tidszon <tz> <offset> пояс ゾーン
        时区 時區 시간대""",
    "user": """^(user|person|patient|profile|benutzer|nutzer|utilisateur|usuario|utente)(_(name|id|no|nr))?$
        ^(name|who|gebruiker|ユーザー?|用户|사용자|пользователь)$ ^(family_)?member$ ^(first|full)_name$
        ^(naam|nom|prenom|nome|nombre|navn|namn|nimi|imie|jmeno|vorname|wer|имя|名前|氏名|姓名|이름)$
        ^(persona|personne|persoon|pessoa|osoba|uzytkownik|uzivatel|anvandare|bruker|bruger|kayttaja)$""",
    "resting_hr": "resting_(heart|hr|pulse) ruhepuls ^rhr$",
    "sleep_start": "^sleep_start",
    "sleep_end": "^sleep_end",
    "asleep_minutes": "^a?sleep_min ^minutes_asleep",
    "rr": "^rr(_intervals?)?(_ms)?$ ^r_r_interval",
    "steps": """^(total_|daily_)?steps?(_count)?$
        ^(schritte|pasos|passi|passos|stappen|steg|kroki|шаги|歩数|步数)$""",
    "floors": "^floors",
    "speed": "^speed_(mps|m_s)$",
    "stage": "^(sleep_)?stage$",
    "start": "^(start|from|begin)(_time|_date)?$",
    "end": "^(end|to|stop)(_time|_date)?$",
    "other": """pulse_pressure puls_d?ruc?k pulstry variab
        <(max|min|stop|restart|zones?|birth|born|source)>(?!$)
        <(max|stop|restart|birth|source|created|updated|modified)> geburt""",
    "pulse": PULSE,
    "date": DATE,
    "time": TIME,
}
ROLES = ("date", "time", "zone", "systolic", "diastolic", "pressure", "pulse", "user", "-")
HOURS = {15: AFTERNOON, 8: MORNING, 12: MIDDAY, 20: EVENING}
MMHG, KPA, PER_MINUTE = "mm_hg мм_рт 毫米汞柱", "<k_pa>", "<bpm> <ppm> <lpm> <spm> <min> мин 分 분"


def says(words: str, text: str) -> bool:
    return bool(_pattern(words).search(plain(text)))


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-zA-Z]{2})(?=\d)", " ", text[:200])
    return re.sub(r"[\s!-/:-@\[-`{-~]+", " ", fold(spaced)).strip()


@lru_cache(maxsize=4096)
def meaning(name: str) -> str | None:
    high, low = says(SYSTOLIC, name), says(DIASTOLIC, name)
    if (high or low) and not says(PULSE, name):
        return "pressure" if high and low else "systolic" if high else "diastolic"
    if re.search(r"[(\[](min|max)[)\]]", fold(name)) and says(PULSE, name):
        return "other"
    bare = re.sub(r"[(\[\uff08].*", "", name) or name
    return next((role for role, words in MEANINGS.items() if says(words, bare)), None)


def hour_meant(text: str) -> int | None:
    """The hour that stands in for "morning" or "evening"."""
    return next((hour for hour, words in HOURS.items() if says(words, text)), None)


def flag(cell: str) -> bool | None:
    """The negative is tried first, since "not detected" holds "detected"."""
    if (count := number(cell)) >= 0:
        return count > 0
    return False if says(NEGATIVE, cell) else True if says(POSITIVE, cell) else None


@lru_cache
def _pattern(words: str) -> re.Pattern[str]:
    choices = "|".join(fold(words).split())
    return re.compile(choices.replace("_", " ?").replace("<", r"\b").replace(">", r"\b"))
