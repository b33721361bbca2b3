"""What a column's name suggests. A public pattern is matched against all of `words_of(name)`."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

CLASS = (
    r"((true|known|actual) )?(class(es)?|labels?|target|species|ground truth)( (label|name|id))?"
)
CATEGORY = (
    r"(gender|sex|group|type|category|cluster|condition|region|country|department)( (id|code))?"
    r"|(what is )?your (gender|sex)|channel|sukupuoli|geschlecht"
)
CODE = r"(.* )?(zip|plz|(post|zip) ?code|postleitzahl|postinumero|postnummer|fips)|.+(?<! of )code"
# A name for a count or a quantity outweighs any pattern in the values.
COUNT = r".*\b(number of|how many|counts?|children|kids|size|visits|days|times)\b.*"
_QUANTITY = (
    r"income|salary|wage|earning|revenue|turnover|sales|profit|price|cost|amount|budget|balance"
    r"|spend|asset|wealth|value|worth|loan|debt|population|inhabitant|gdp|volume|distance|length"
    r"|depth|elevation|altitude|temperature"
    r"|weight|height|mileage|duration|followers|views|bytes|score|total|easting|northing|[$€£]"
    r"|tulot|palkka|hinta|einkommen|preis|umsatz|gehalt|betrag|einwohner|liikevaihto|omsättning|omzet"
    r"|revenu|chiffre|salaire|ingreso|venta|sueldo|reddito|fatturato|przych|\b(age|area|mass|dose|pop|rent|eur|euros?|usd|km)\b"
    r"|^(x|y|z|e|n|east|north) "
)
SURE_ID = (
    r"id .*|(.* )?(id|uuid|guid|identifier)|unnamed 0|row ?(names?|id)|#"
    r"|subject|participant|respondent"
)
# These name an ID only if every row has a value of its own.
LIKELY_ID = (
    r"(?!(number|no|nr|num|lines) of )(.* )?(no|nr|nro|num|number|code|key|phone)"
    r"|.*(nummer|numero|tunnus)|(user|student|sample|case|record|subject|patient|person)(id|no)?"
    r"|(customer|participant|respondent|employee|resp|p|s|u)id"
    r"|index|idx|row|obs|observation|serial|seqn|matrikel|ssn"
)
NUMBERING = r".+(no|nr|nro|num|number|nummer|numero|tunnus|id)"
DATE = (
    r"(?!.*to date)(.* )?(date|datetime|time ?stamp|pvm|päivämäärä|aikaleima|datum|zeitstempel)"
    r"|date of .*|.*ed (at|on)|joined|created|registered|dob|birthday"
)
YEAR = r"((survey|calendar|fiscal) )?(year|yr|jahr|vuosi|année|año|ano|år|rok|time)"
TIME = (
    r"(.* )?(year|time|day|week|month|quarter|visit|wave|period|session|occasion|timepoint)"
    r"|age|hours?|days|weeks|trial|t|yr|jahr|année|año|ano|anno|vuosi|år"
)
PERSON = (
    r"(customer|client|user|patient|subject|participant|student|member) ?(id|no|nr|number|name)?"
)
CASES = r"n|f|freq\w*|counts?|cases|n (cases|obs)|anzahl|häufigkeit|effectif|lkm"
COMPONENT = r"(.* )?(pca?|prin|comp|component|dim|umap|t ?sne) ?\d+"
REMARK = r"(.* )?(notes?|comments?|remarks?|feedback|description|text)"
# Qualtrics, SurveyMonkey, LimeSurvey, REDCap and Microsoft Forms, without spaces.
_SERVICE_ONLY = (
    r"responseid|recordeddate|ipaddress|durationinseconds|distributionchannel|userlanguage"
    r"|recipient(lastname|firstname|email)|externalreference|qrecaptchascore|collectorid"
    r"|submitdate|datesubmitted|lastpage|startlanguage|.+(firstclick|lastclick|pagesubmit)"
    r"|letzteseite|dernièrepage|últimapágina|ultimapagina|laatstepagina|viimeinensivu|sistasidan?"
    r"|ostatniastrona|responseset|externaldatareference|redcap.+"
)
# Other tables have these too: an eruption's duration is a measurement.
_SERVICE_TOO = (
    r"(start|end)date|(start|completion|lastmodified|total|interview)time|status|progress"
    r"|duration|finished|location(latitude|longitude|accuracy)|seed|zufallsstartwert|respondentid|.+clickcount"
    r"|(group|question)time.*|[gq]\d.*time"
)
_WEIGHT = r"(weights?|wt|wgt|wght|gewicht(ung)?|poids|pondération|peso|paino(kerroin)?|vikt|waga)"
WEIGHT = rf"(.* )?{_WEIGHT}( .*|\d+)?"
SURVEY_WEIGHT = (
    rf"(sampl|survey|design|post ?strat|rak|final|case|person|resp|panel|pop|stichproben)\w* ?"
    rf"{_WEIGHT}|[dp]weight|pspwght|gewichtung\w*|pondération|painokerroin"
)
_LATITUDE = (
    r"(.* )?(lat|latitud[eio]?|latitudine|breite(ngrad)?|leveys(aste|piiri)?|breedte(graad)?"
    r"|szerokość|широта|纬度|緯度|northing)( .*)?"
)
_LONGITUDE = (
    r"(.* )?(lon|long|lng|longitud[eio]?|longitudine|l(ä|ae)ngengrad|pituus(aste|piiri)"
    r"|lengtegraad|długość geograficzna|долгота|经度|経度|easting)( .*)?"
)


@cache
def words_of(name: str) -> str:
    """StartDate and start_date both become "start date"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def names_quantity(name: str) -> bool:
    words = words_of(name)
    return bool(re.fullmatch(COUNT, words) or re.search(_QUANTITY, f"{words} {name}"))


def latitude_and_longitude(names: Sequence[str]) -> tuple[int, int] | None:
    """The places of latitude and longitude, if exactly one name is like each."""
    north, east = (
        [place for place, name in enumerate(names) if re.fullmatch(pattern, words_of(name))]
        for pattern in (_LATITUDE, _LONGITUDE)
    )
    return (north[0], east[0]) if len(north) == len(east) == 1 and north != east else None


def service_columns(headings: Sequence[tuple[str, str]]) -> set[int]:
    """The columns that a survey service adds, by name or label, if the table is an export."""
    keys = [(p, words_of(t).replace(" ", "")) for p, both in enumerate(headings) for t in both]
    only = {place for place, key in keys if re.fullmatch(_SERVICE_ONLY, key)}
    also = {place for place, key in keys if re.fullmatch(_SERVICE_TOO, key)}
    is_export = only or (len(also) > 1 and any(key == "progress" for _, key in keys))
    is_redcap = only or keys[0][1] in ("recordid", "studyid", "participantid")
    added = r"filter_\$|.*_complete|Complete\?.*" if is_redcap else r"filter_\$"  # SPSS's filter.
    own = {place for place, (name, _) in enumerate(headings) if re.fullmatch(added, name)}
    return own | (only | also if is_export else set())


def earlier_results(names: Sequence[str]) -> set[int]:
    """The columns that groupup's own export adds: two always, and then the method's own."""
    found: set[int] = set()
    for place, name in enumerate(names[:-1]):
        if name.startswith("cluster") and names[place + 1] == f"distance_to_centre{name[7:]}":
            own = takewhile(lambda other: other.startswith("cluster_"), names[place + 2 :])
            found.update(range(place, place + 2 + len(list(own))))
    return found
