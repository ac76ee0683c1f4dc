"""The templates that every user has.

Memories are checked against these for ever, so a change to one may only loosen it.
"""

from functools import cache

from ..base import Json
from .models import Template

REQUIRED: Json = {"required": True}
TEXT: Json = {"type": "text"}
DATE: Json = {"type": "datetime"}
YES_NO: Json = {"type": "boolean"}
LIST: Json = {"type": "array", "item_type": "string"}
AMOUNT: Json = {"type": "number", "validation": {"min": 0}}
COUNT: Json = {"type": "integer", "validation": {"min": 0}}
RATING: Json = {"type": "number", "description": "From 1 to 5.", "validation": {"min": 1, "max": 5}}
MINUTES: Json = AMOUNT | {"description": "In minutes."}
LINE: Json = {}
EVERY_TEMPLATE: Json = {
    "references": {"type": "array", "item_type": "url", "validation": {"max_items": 10}},
    "tags": LIST,
    "notes": TEXT,
}


def _one_of(options: str) -> Json:
    return {"type": "enum", "options": options.split()}


# fmt: off
_TABLE: dict[str, tuple[str, str, str, Json]] = {
    "person": ("Person", "contacts", "Someone you know: who they are, how you met, and how to reach them.", {
        "name": REQUIRED, "relationship": LINE, "how_we_met": TEXT, "met_at": LINE, "met_date": DATE, "company": LINE,
        "job_title": LINE, "expertise": LIST, "birthday": LINE, "interests": LIST,
        "contact_info": {"type": "object", "fields": [{"name": "email"}, {"name": "phone"}, {"name": "address"}]},
        "last_interaction": DATE, "follow_up": TEXT,
    }),
    "meeting_notes": ("Meeting Notes", "work", "Who was at a meeting, what was settled, and who does what next.", {
        "meeting_title": REQUIRED, "date": DATE | REQUIRED, "attendees": LIST, "agenda_items": LIST,
        "discussion_points": LIST, "decisions_made": LIST, "action_items": {"type": "array"}, "next_meeting": DATE,
    }),
    "project_tracker": ("Project Tracker", "work", "Where a project stands, and what is in its way.", {
        "project_name": REQUIRED, "status": _one_of("planning active on_hold completed cancelled"), "start_date": DATE,
        "end_date": DATE, "stakeholders": LIST, "milestones": {"type": "array"}, "current_phase": LINE,
        "blockers": LIST,
    }),
    "task": ("Task", "work", "One thing to get done, by whom and by when.", {
        "task_description": TEXT | REQUIRED, "due_date": DATE, "priority": _one_of("low medium high urgent"),
        "status": _one_of("todo in_progress blocked done"), "assignee": LINE, "project": LINE,
        "estimated_hours": AMOUNT,
    }),
    "journal_entry": ("Journal Entry", "personal", "How a day went, and how you felt about it.", {
        "date": DATE | REQUIRED, "mood": LINE, "highlights": LIST, "challenges": LIST, "gratitude": LIST,
        "reflections": TEXT, "tomorrow_goals": LIST,
    }),
    "goal": ("Goal", "personal", "Something you mean to achieve, and how far along you are.", {
        "goal_name": REQUIRED, "category": LINE, "target_date": DATE,
        "current_progress": {"type": "number", "description": "In percent.", "validation": {"min": 0, "max": 100}},
        "milestones": {"type": "array"}, "obstacles": LIST,
    }),
    "habit": ("Habit", "personal", "Something you do again and again, and how long you have kept it up.", {
        "habit_name": REQUIRED, "frequency": LINE, "current_streak": COUNT, "best_streak": COUNT, "trigger": LINE,
        "reward": LINE,
    }),
    "inventory_item": ("Inventory Item", "organization", "A thing you own: how many, and where it is kept.", {
        "item_name": REQUIRED, "quantity": AMOUNT | REQUIRED, "storage_location": REQUIRED, "category": LINE,
        "condition": LINE, "purchase_date": DATE, "value": AMOUNT,
    }),
    "restaurant_review": ("Restaurant Review", "entertainment", "A place where you ate, and whether to go back.", {
        "restaurant_name": REQUIRED, "cuisine_type": LINE, "rating": RATING, "favorite_dishes": LIST,
        "price_range": LINE, "would_return": YES_NO,
    }),
    "book_review": ("Book Review", "entertainment", "A book you read, and what you made of it.", {
        "title": REQUIRED, "author": REQUIRED, "rating": RATING, "genre": LINE, "date_finished": DATE, "summary": TEXT,
        "favorite_quotes": LIST, "would_recommend": YES_NO,
    }),
    "movie_review": ("Movie Review", "entertainment", "A film or a series you watched, and what you made of it.", {
        "title": REQUIRED, "type": {"description": "Such as movie, series or documentary."}, "rating": RATING,
        "genre": LINE, "date_watched": DATE, "summary": TEXT, "would_recommend": YES_NO,
    }),
    "recipe": ("Recipe", "creative", "What goes into a dish, and how to make it.", {
        "recipe_name": REQUIRED, "cuisine_type": LINE, "servings": COUNT, "prep_time": MINUTES, "cook_time": MINUTES,
        "ingredients": {"type": "array"}, "instructions": LIST, "difficulty": _one_of("easy medium hard"),
        "total_time": {"type": "computed", "description": "In minutes.", "formula": "prep_time + cook_time"},
    }),
    "idea": ("Idea", "creative", "Something that might be worth making or trying.", {
        "idea_title": REQUIRED, "description": TEXT, "category": LINE, "potential_impact": LINE, "next_steps": LIST,
        "related_ideas": LIST,
    }),
    "learning_note": ("Learning Note", "learning", "Something you learned, with its key points and sources.", {
        "topic": REQUIRED, "category": LINE, "key_concepts": LIST, "examples": LIST, "resources": LIST,
        "proficiency": _one_of("beginner intermediate advanced expert"),
    }),
    "travel_destination": ("Travel Destination", "travel", "A place you have been to, or want to see.", {
        "destination_name": REQUIRED, "country": LINE, "visited": YES_NO, "visit_date": DATE, "rating": RATING,
        "highlights": LIST, "recommendations": LIST, "would_return": YES_NO,
    }),
}
# fmt: on


@cache
def built_in_templates() -> dict[str, Template]:
    templates = {}
    for id, (name, category, description, own) in _TABLE.items():
        fields = [{"name": key, **definition} for key, definition in (own | EVERY_TEMPLATE).items()]
        about = {"id": id, "template_name": name, "category": category, "description": description}
        templates[id] = Template.model_validate(about | {"fields": fields, "built_in": True})
    return templates
