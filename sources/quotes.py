"""Alpha Vantage's GLOBAL_QUOTE. It reports most faults with HTTP 200, under a key that says which kind it is."""

import math
import re

import orjson

from ..model.base import Json
from ..model.errors import BadInput, NotFound, Unavailable, quoted
from ..model.volatile import SourceResult
from .replies import Get, rate_limited, refused, understood, with_query

SERVICE, SETTING = "Alpha Vantage", "api.alpha_vantage"
SYMBOL = re.compile(r"[\w.:^=&-]{1,32}")
ABOUT_LIMITS = re.compile(r"rate limit|frequency|call volume|(calls?|requests?) per (second|minute|day)", re.IGNORECASE)
ABOUT_BURSTS = re.compile(r"per (second|minute)|call volume")
NUMBERS = {
    "open": "02. open",
    "high": "03. high",
    "low": "04. low",
    "price": "05. price",
    "volume": "06. volume",
    "previous_close": "08. previous close",
    "change": "09. change",
    "change_percent": "10. change percent",
}


def parse_symbol(text: str) -> str:
    if not SYMBOL.fullmatch(text):
        raise BadInput(f"{quoted(text)} is not a ticker symbol. Give one such as IBM or TSCO.LON.")
    return text.upper()


def _number(text: str) -> float:
    if not math.isfinite(number := float(text.removesuffix("%"))):
        raise ValueError(text)
    return number


async def read_quote(get: Get, config: Json, text: str) -> SourceResult:
    symbol = parse_symbol(text)
    parameters = {"function": "GLOBAL_QUOTE", "symbol": symbol, "apikey": config["api_key"]}
    reply = await get(with_query(config["base_url"], parameters))
    if reply.status == 429:
        raise rate_limited(SERVICE, reply.retry_after or 60)
    if reply.status != 200:
        raise refused(SERVICE, reply.status, SETTING)
    with understood(SERVICE, SETTING):
        answer = orjson.loads(reply.body)
        if not (quote := answer.get("Global Quote")):
            remark = answer.get("Note") or answer.get("Information") or ""
            if ABOUT_LIMITS.search(remark):
                raise rate_limited(SERVICE, 60 if ABOUT_BURSTS.search(remark) else 3600)
            if remark or "apikey" in answer.get("Error Message", ""):
                raise Unavailable(f"{SERVICE} refused the API key. The operator should check the setting {SETTING}.")
            raise NotFound(f"{SERVICE} has no quote for {symbol}. Check the symbol, and its exchange's suffix.")
        data = {ours: _number(quote[theirs]) for ours, theirs in NUMBERS.items() if theirs in quote}
        day = quote["07. latest trading day"]
        change = f" ({data['change_percent']:+.2f}%)" if "change_percent" in data else ""
        content = f"Stock quote for {symbol}: share price {data['price']}{change} on {day}."
    return SourceResult("alpha_vantage", content, {"symbol": symbol, "trading_day": day, **data})
