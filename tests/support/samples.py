"""Small, good input of each kind that Remember reads. `OBJECTS` and `TEXTS` are the files that can be imported."""

A, B = (f"00000000-0000-4000-8000-00000000000{n}" for n in (1, 2))
TIME = "2024-07-01T10:00:00-07:00"


def _turn(parent, role, *parts):
    content = {"content_type": "text", "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "recipient": "all", "create_time": 1700000060}
    return {"parent": parent, "message": message | {"metadata": {}}}


_OLD = {"doc_type": "memory", "content": "a", "content_type": "idea", "trust_score": 0.5, "created_at": TIME}
_OLD |= {"tags": ["x"], "weight": 0.5, "location_gps_lat": 1.5, "location_gps_lng": 2.5, "structured_content": "{}"}
_LINK = {"doc_type": "relationship", "related_memory_ids": [A, B], "relationship_type": "near", "observation": "o"}
_MARKED = 'At \ue200entity\ue202["place","Wien"]\ue201 \ue200url\ue202here\ue202https://a.example\ue201'
_TALK = {"id": "talk", "title": "Trains", "create_time": 1700000000.5, "current_node": "b"}
_BLOCKS = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hide glue."}]
_SAID = [
    {"uuid": "a", "sender": "human", "text": "Which glue?", "created_at": TIME, "files": [{"file_name": "a.png"}]},
    {"uuid": "b", "sender": "assistant", "text": "Hm Hide glue.", "content": _BLOCKS},
]
_STATES = [
    {"id": state, "content": "Tea", "state": state, "created_at": TIME, "app_id": "a", "category_ids": ["c"]}
    for state in ("active", "paused", "deleted")
]

OBJECTS = {
    "claude": [
        {"uuid": "talk", "name": "Chairs", "chat_messages": _SAID},
        {"uuid": "p", "name": "Shop", "prompt_template": "Be brief", "docs": [{"uuid": "d", "content": "Oak, 1920"}]},
        {"conversations_memory": "Mends chairs", "project_memories": {}},
    ],
    "openmemory": [{"categories": [{"id": "c", "name": "food"}], "memories": _STATES, "export_meta": {"version": "1"}}],
    "mem0": [
        {"id": "m", "memory": "Tea", "metadata": {"k": 1}, "categories": ["food"], "created_at": TIME},
        {"memory": "Bread", "runId": "r", "role": "user", "expirationDate": "2030-01-01"},
        {"source": "a", "relationship": "b", "target": "c"},
    ],
    "chatgpt": [_TALK | {"mapping": {"a": _turn(None, "user", "Night train?"), "b": _turn("a", "assistant", _MARKED)}}],
    "mcp-memory": [
        {"type": "entity", "name": "Ada", "entityType": "person", "observations": ["Speaks Czech"]},
        {"type": "entity", "name": "Acme", "entityType": "company", "observations": []},
        {"type": "relation", "from": "Ada", "to": "Acme", "relationType": "works_at"},
    ],
    "remember-mcp": [{"id": A, "properties": _OLD, "vector": [0.5] * 64}, {"id": B, "properties": _OLD}, _LINK],
}
TEXTS = {
    "a.csv": 'Text,Tags,Trust,Date,turn_number,Mood\n"Tea, then\nhome","a, b",0.25,1 Feb 2024 12:00 GMT+2,3,calm\n',
    "a.md": "---\ntags: [plants, no]\ntrust: 0.1\ncreated: 2024-02-01\nmood: {a: 1}\n---\n# Ferns\n[[soil#M|it]] `x`",
}

QUERIES = [
    '{ Get { Memory(limit: 2, bm25: {query: "tea \\"a\\"", properties: ["title^2"]}) { content } } } # 5 "',
    '{ Get { Memory(where: {path: ["weight"], operator: ContainsAny, valueNumber: [0.5, 1e0, -0]}) { id } } }',
    '{ Aggregate { Memory(where: {path: "content", operator: Like, valueText: """t*"""}) { meta { count } } } }',
    '{ Get { Memory(hybrid: {query: "tea", alpha: 0.5}, autocut: 1, offset: 1) { id _additional { score } } } }',
    '{ Get { a: Memory(nearText: {concepts: ["tea"], certainty: 0.1}, limit: 3) { ...F } } } fragment F on Memory {id}',
    'query($n: Int = 2) { Get { Memory(limit: $n, sort: [{path: ["tags"], order: desc}]) { id @skip(if: false) } } }',
    '{ Aggregate { Memory(groupBy: ["type"], limit: 2) { groupedBy { value } weight { mean maximum } } } }',
    '{ Get { Memory(where: {operator: Or, operands: [{path: ["len(tags)"], operator: LessThan, valueInt: 2}, '
    '{path: ["created_at"], operator: GreaterThan, valueDate: "2025-01-01T00:00:00Z"}]}) { id } } }',
]
QUESTIONS = [
    "how many notes tagged work did I save between 1/2/2024 and last March, within 5 km of Oslo",
    "my last three events in the past 2 weeks, before 3 May 2025 or on 2025-01-02, with trust above 0.5",
    'top 5 recipes about "tea" from the day before yesterday, last summer, 3 years ago or December 1999',
    "recipes not tagged work or 'slow food' in Oslo, Lisbon since Monday except this week, near here",
    "what did I save from March to 4th of May last year, of type note, #work and tag:x, that I saved in Nuuk",
    "What did we eat in the Oslo of 1999, within 2.5 miles of me, in the last 3 hours, not on Friday's?",
]

TEMPLATE_FIELDS = [
    {"name": "label", "required": True, "validation": {"pattern": "^T.*", "max": 20, "error_message": "No"}},
    {"name": "bottles", "type": "integer", "default_value": 1, "validation": {"min": 0}},
    {"name": "price", "type": "number"},
    {"name": "worth", "type": "computed", "formula": "round(bottles * price, 2)"},
    {"name": "status", "type": "enum", "options": ["kept", "opened"]},
    {"name": "opened", "type": "datetime", "conditional": {"show_if": "status == 'opened'"}},
    {"name": "age", "type": "computed", "formula": "date_diff(now(), opened, 'days')"},
    {"name": "shops", "type": "array", "item_type": "object", "fields": [{"name": "site", "type": "url"}]},
]
TEMPLATE_CONTENT = {"label": "Tinto", "bottles": 2, "price": 9.5, "status": "opened", "opened": "2025-03-01T10:00:00Z"}
TEMPLATE_CONTENT |= {"shops": [{"site": "https://example.test/"}]}

CLIENT_CONTEXT_NAMES = [
    {"gps": {"lat": 59.9, "lng": 10.7, "accuracy": 5}, "address": {"city": "Oslo"}},
    {"gps": {"latitude": 1, "longitude": 2, "timestamp": 1700000000000}, "address": "1 Main Street"},
    {"language": "pt-BR", "timezone": "Asia/Tokyo", "date_format": "DD.MM.YYYY", "time_format": "24h"},
]

RSS = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"><channel><title>Harbour Post</title><link>https://post.example/</link><description>News</description>
<item><title>Ferry timetable changes</title><link>https://post.example/ferry</link>
  <description><![CDATA[<p>Boats &amp; buses</p><p>run <b>later</b>.</p><script>x()</script>]]></description>
  <pubDate>Mon, 02 Mar 2026 09:00:00 +0100</pubDate></item>
<item><title>Café reopens</title><link>javascript:x()</link><pubDate>Tue, 03 Mar 2026 09:00:00 GMT</pubDate></item>
</channel></rss>"""
ATOM = """<?xml version="1.0" encoding="iso-8859-1"?>
<feed xmlns="http://www.w3.org/2005/Atom"><title>Zürich</title>
<entry><title type="text">1 &lt; 2 &lt;b&gt;</title><link href="/one"/><updated>2026-03-03T10:00:00+01:00</updated>
<content type="html">&lt;i&gt;Grüezi&lt;/i&gt;</content></entry></feed>"""
_DAILY = ("temperature_2m_min", "temperature_2m_max", "precipitation_probability_max", "weather_code")
REPLIES = [
    {
        "results": [{"name": "Paris", "admin1": "Texas", "country_code": "US", "latitude": 33.6, "longitude": -95.5}],
        "current": {"time": "2026-03-03T10:15", "temperature_2m": 11.5, "wind_speed_10m": 3, "weather_code": 3},
        "daily": {"time": ["2026-03-03"]} | {name: [3] for name in _DAILY},
    },
    {"Global Quote": {"05. price": "253.25", "07. latest trading day": "2026-03-02", "10. change percent": "1.3%"}},
]
