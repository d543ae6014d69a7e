"""What people call things. Each pattern is matched against the `words` of a name or a label."""

from __future__ import annotations

import re
import unicodedata


def words(name: str) -> str:
    """`customerID`, `Customer Id` and `customer_id` are all 'customer id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _any(whole_words: str, anywhere: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"\b(?:{whole_words})\b|{anywhere}")


_OFFER = (
    r"promo\w*|coupon|voucher|offer(ed)?|campaign|discount|incentive|e ?mail(ed)?|mail(ed|ing|er)?|"
    r"sms|push|message|letter|call(ed)?|contact(ed)?|sent|reminder|nudge|ads?|exposed|targeted"
)
_CONTROL = r"control|ctrl|ctl|hold ?out|held ?out|placebo|untreated|kontroll\w*|contrôle|témoin"
_PERSON = (
    r"customer|cust|client|user|member|account|acct|subscriber|visitor|patient|person|subject|"
    r"participant|player|voter|student|respondent|donor|employee|contact|lead|unit"
)
_GROUP = (
    r"cluster|household|hh|family|school|class(room)?|vill\w*|store|shop|branch|clinic|hospital|"
    r"site|market|dma|geo|city|town|county|district|region|state|zip|postcode|community|team|"
    r"company|firm|office"
)
_NUMBERED = r"id|uid|uuid|no|nr|num|number|code|key|#"

# Treatments: names that say so, then names that only suggest it.
TREATMENT = _any(
    r"treat\w*|trt|arm|variant|variation|intervention|assign(ed|ment)|ab|a b|random\w*|"
    r"(test|exp|experiment\w*|study) (group|cell|bucket)|^experiment$",
    "施策|処置|介入",
)
OFFER = _any(
    rf"{_OFFER}|experiment\w*|^(is )?test$|^(w|t|tx|z)$|"
    r"^(target )?(group|grp|gruppe|groupe|grupo|segment|version|condition|cell|bucket)( name| id)?$",
    "群|组|グループ|クーポン|配信",
)
CONTROL = _any(rf"{_CONTROL}|^(no|not|without) ({_OFFER}|treat\w*)", "対照|对照|コントロール")
USUAL = _any(
    r"^(none|no|not|nothing|baseline|default|original|old|current|existing|standard|usual|bau|psa)",
    "^(なし|無し|无)$",
)
OFF = re.compile(r"^(0|0 0+|false|f|no|n|off|いいえ|否)$")

# Outcomes: names that say so, events, and amounts that are as often history as result.
OUTCOME = _any(r"outcome\w*|^y|^target$|^label$|^result$")
EVENT = _any(
    r"conver(t|ted|sions?)|^conv$|purchased?|bought|buy|ordered|visit(ed)?|click(ed)?|churn(ed)?|"
    r"retention|retained|respon(se|ded|d)|voted?|renew(ed|al)?|cancel\w*|signed ?up|sign ?up$|"
    r"subscribed|unsubscribed?|enroll?ed|booked|donated|upgraded|(re)?activated|accepted|admit(ted)?|"
    r"success|won|death|died|dead|survived|improved|recovered|defaulted|attrition|no ?show",
    "購入|购买|解約|成約",
)
AMOUNT = _any(
    r"spend(ing)?|spent|revenue|sales|profit|margin|gmv|amount|orders?|purchases|transactions|"
    r"bookings|donations?|basket|quantity|umsatz",
    "売上|金額",
)
ACTIVITY = _any(r"visits|clicks|sessions|logins|\w*views|\w*rounds|plays|engagement|complaints?")
MONEY = _any(r"total|value|price|net|gross|paid|eur|usd|gbp")
# What a customer table keeps up to date.
RUNNING = _any(
    r"recency|frequency|monetary|rfm|last|latest|since|total|lifetime|c?ltv|clv|balance|points|score|"
    r"status|active|updated|current|segment|tier"
)
UNWANTED = _any(
    r"churn\w*|cancel\w*|unsub\w*|attrit\w*|default\w*|complain\w*|refund\w*|bounce\w*|fraud\w*|"
    r"death|died|dead|mortality|relaps\w*|readmi\w*|drop(ped)? ?out|opt(ed)? ?out|no ?show|fail\w*",
    "解約",
)
SIDE_EFFECT = _any(r"unsub\w*|complain\w*|refund\w*|bounce\w*|opt(ed)? ?out")
NEGATION = re.compile(r"\b(no(?! show| of)|not|non|never|didn t)\b")

# When a column was measured.
EARLIER = _any(
    r"past|prior|prev\w*|last|hist\w*|before|pre|pre(period|test|treat\w*)|baseline|since|lifetime|"
    r"lag\w*|first|ago|recency|tenure|initial",
    "前|過去",
)
LATER = _any(
    r"after|post(?! code)|next|follow ?up|open(ed|s)?$|redeem\w*|redemption|delivered|exposure|"
    r"impressions?|used$",
    "後",
)
HABIT = _any(
    r"total|avg|average|mean|monthly|annual|yearly|ytd|(19|20)\d\d|\d+ ?m(onths?)?|365 ?d\w*"
)
FORECAST = _any(r"expected|predicted|pred|propensity|likelihood|prob\w*|risk|forecast|model")
# What only a simulation, or an earlier analysis, could have written.
BOOKKEEPING = _any(
    r"^true|c(ounter)?factual|^(mu|y) ?[01]$|^(ite|cate|tau|treatment effect|split|partition|fold|is test)$"
)
SEND_LIST = re.compile(
    r"^(study|run id|best arm|uplift( .*)?|expected (profit|cost)|quadrant|status|salt|scored at)$"
)

# Rows and their groups.
ID = _any(rf"(u?u?id|guid)$|^id|^({_PERSON}|{_GROUP})id$", "(顧客|会員|用户)(id|番号)")
SERIAL = _any(rf"({_NUMBERED})$|^(seqn|rownames|index|row|unnamed 0|e ?mail( address)?)$")
PERSON = _any(
    rf"^({_PERSON}|cluster( id)?|id|uid|e ?mail( address)?)$|({_PERSON}|household|hh) ?({_NUMBERED}|name)$",
    "(顧客|会員|用户)(id|番号)",
)
GROUP = _any(rf"({_GROUP}) ?({_NUMBERED}|name)?$")
OCCASION = _any(
    r"wave|week|month|day|date|time(stamp)?|period|phase|round|year|quarter|batch|campaign|"
    r"experiment|test|replication|block|strat\w+|cohort"
)
SAMPLING_WEIGHT = _any(r"(sampl\w*|survey|design|case|row|freq\w*) ?(weights?|wt|wgt)|[pf]weight")
SAMPLING_RATE = _any(r"(\w*sampl\w*|inclusion|keep) ?(rate|frac\w*|ratio|share|prob\w*|p)")
WEIGHT = _any(r"^(weights?|wt|wgt|w|n|count|freq|(n |num )?(customers|users|people|rows))$")
PROBABILITY = _any(r"prob\w*|propensity|pscore|^ps?$|^p (treat\w*|arm|assign\w*)")
LOGGED = _any(r"assign\w*|logg\w+")
