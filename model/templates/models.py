"""A template and its fields: what a caller may give, what they may change, and what is stored."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from ..base import Count, JsonValue, Label, Model, Time, UserId

MAX_FIELDS = 100

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Names = Annotated[list[Name], Field(max_length=200)]
Sentence = Annotated[str, StringConstraints(max_length=1000)]
Source = Annotated[str, StringConstraints(min_length=1, max_length=500)]
ItemType = Literal["string", "text", "url", "enum", "number", "float", "integer", "boolean", "datetime", "object"]


class FieldValidation(Model):
    """What a value must satisfy beyond its type. On an array, all but `max_items` apply to each item."""

    pattern: Source | None = None
    """An RE2 regular expression that text must contain. Put it between ^ and $ to match the whole."""
    min: float | None = None
    """The least number, or the least length of text."""
    max: float | None = None
    """The greatest number, or the greatest length of text."""
    max_items: Count | None = None
    """The most items that an array may have."""
    error_message: Sentence | None = None
    """What to say when one of these fails."""


class FieldCondition(Model):
    """When a field applies."""

    show_if: Source
    """A formula, such as status == 'done'. While it is false, the field is not required and gets no default."""


class TemplateSubfield(Model):
    """A field inside an object."""

    name: Name
    """Its key in `structured_content`."""
    type: Literal[ItemType, "array", "computed"] = "string"
    """string (the default), text, url, enum, number, float, integer, boolean, datetime, array, object or computed."""
    required: bool = False
    """Whether it must have a value."""
    description: Sentence | None = None
    """What it holds."""
    default_value: JsonValue = None
    """Its value when a memory takes the template and gives none."""
    options: Names | None = None
    """The choices of an enum."""
    item_type: ItemType | None = None
    """The type of an array's items. Without it, they may be anything."""
    validation: FieldValidation | None = None
    """Its bounds and pattern."""
    conditional: FieldCondition | None = None
    """When it applies. Without this, always."""
    formula: Source | None = None
    """How a computed field is made from those beside it, such as price * quantity or date_diff(due, now())."""
    placeholder: Sentence | None = None
    """What a form shows while it is empty."""
    ui_hint: Name | None = None
    """Which control a form should use."""


class TemplateField(TemplateSubfield):
    """A field of a template."""

    fields: Annotated[list[TemplateSubfield], Field(max_length=MAX_FIELDS)] | None = None
    """The fields of an object, or of each object in an array."""


TemplateFields = Annotated[list[TemplateField], Field(max_length=MAX_FIELDS)]


class _Editable(Model):
    description: Sentence | None = None
    """What it is for."""
    category: Name | None = None
    """One label that files it, such as work. A new template takes its parent's."""
    fields: TemplateFields | None = None
    """Its own fields, all of them. One that has the name of an inherited field replaces it."""
    parent_template_id: Label | None = None
    """The template whose fields it inherits."""
    trigger_keywords: Names | None = None
    """Words and phrases that make it a suggestion for a new memory."""
    auto_apply: bool | None = None
    """Whether it is suggested for a memory that matches it. The default is true. It is never applied unasked."""
    version: Name | None = None
    """A name for this version that it has not had before. By default, versions count up from 1."""


class TemplateInput(_Editable):
    """A new template. It needs a name, and fields or a parent."""

    template_name: Name
    """Its name, which no other template of yours has."""


class TemplatePatch(_Editable):
    """A change to a template, which makes a new version of it. An absent field is kept, and null clears one."""

    template_name: Name | None = None
    """Its name, which no other template of yours has."""
    add_fields: TemplateFields | None = None
    """Fields to add. One that has the name of an existing field replaces it."""
    remove_fields: Names | None = None
    """The names of its own fields to remove."""


class Template(Model):
    """One version of a shape for a memory's `structured_content`."""

    id: Label
    """What a memory's `template_id` holds: a word such as person for a built-in template, and otherwise a UUID."""
    user_id: UserId | None = None
    """Its owner, or null if it is built in."""
    template_name: Name
    """Its name."""
    template_version: Name = "1"
    """The name of this version."""
    description: Sentence | None = None
    """What it is for."""
    category: Name | None = None
    """One label that files it."""
    fields: TemplateFields
    """All its fields, the inherited ones first."""
    parent_template_id: Label | None = None
    """The template whose fields it inherits."""
    inherited_fields: Names = Field(default_factory=list)
    """The names of the fields that come from its parent."""
    trigger_keywords: Names = Field(default_factory=list)
    """Words and phrases that make it a suggestion for a new memory."""
    auto_apply: bool = True
    """Whether it is suggested for a memory that matches it. It is never applied unasked."""
    built_in: bool = False
    """Whether it comes with Remember. Such a template cannot be changed, but can be a parent."""
    created_at: Time | None = None
    """When its first version was made."""
    updated_at: Time | None = None
    """When this version was made."""

    @property
    def own_fields(self) -> list[TemplateField]:
        return [field for field in self.fields if field.name not in self.inherited_fields]

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.id, self.template_name.casefold())
