"""Grants and keys know a class by its name, which a later class may have. So a deletion takes the name from them."""

from ...model.base import Json
from ...stores import paths
from ..access.keys import key_records
from ..core.services import Services

LAST_TEXT = "\U0010ffff"  # It is not printable, so every user's id sorts before it.


async def end_access_to(services: Services, class_name: str) -> None:
    """The name is marked and not removed, since an empty `allowed_classes` shows memories."""

    def marked(terms: Json | None) -> Json | None:
        if not terms:
            return None
        names = [f"{each} (deleted)" if each == class_name else each for each in terms.get("allowed_classes", ())]
        return terms | {"allowed_classes": names}

    def next_grant(grant: Json | None) -> Json | None:
        return grant and marked(grant | {"version": grant.get("version", 1) + 1})

    grants = await services.records.find(paths.GRANTS.name, "accessor_user_id", "<=", LAST_TEXT)
    for records, change in ((grants, next_grant), (await key_records(services, None), marked)):
        for record in records:
            if class_name in record.data.get("allowed_classes", ()):
                await services.records.update(record.path, change)
