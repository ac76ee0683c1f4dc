"""A collection that the product does not have, in two versions."""

from typing import Annotated

from pydantic import Field

from remember.model.base import Count, Id, Label, Labels, Line, Model, Text, Time, Unit, UserId
from remember.model.built_in import BUILT_IN
from remember.model.collection import Audience, Collection, DataType, PolicyProperties, Property
from remember.model.rows import make_row, to_vector
from remember.stores.index import RowWrite
from support.indexes import EARLIER, id_of

ANY = Audience.GRANTEE


class Book(Model):
    """A book on a shelf."""

    id: Annotated[Id, DataType.KEYWORD, ANY]
    user_id: Annotated[UserId, DataType.KEYWORD, ANY]
    version: Annotated[Count, DataType.INT, ANY] = 1
    created_at: Annotated[Time, DataType.DATE, ANY] = EARLIER
    updated_at: Annotated[Time, DataType.DATE, ANY] = EARLIER
    deleted_at: Annotated[Time | None, DataType.DATE, ANY] = None
    blurb: Annotated[Text, DataType.TEXT, ANY]
    openness: Annotated[Unit, DataType.NUMBER, ANY] = 0.5
    shelves: Annotated[Labels, DataType.KEYWORD_LIST, ANY] = Field(default_factory=list)
    price: Annotated[float | None, DataType.NUMBER] = None
    margin_note: Line | None = None


class BookWithFormat(Book):
    format: Annotated[Label, DataType.KEYWORD, ANY] = "paper"
    lent_to: Annotated[Label | None, DataType.KEYWORD] = None


POLICY = PolicyProperties(trust="openness", tags="shelves")
WORDS = Property("words", DataType.INT, derive=lambda row: len(row["blurb"].split()))
BOOK = Collection("Book", 1, Book, ("blurb",), POLICY)
BOOK_2 = Collection("Book", 2, BookWithFormat, ("blurb",), POLICY, (WORDS,))
WITH_BOOKS, WITH_BOOKS_2 = BUILT_IN.including(BOOK), BUILT_IN.including(BOOK_2)


def book(number, blurb="a book", *, collection=BOOK, vector=(1, 0), owner="ann", **fields):
    row = make_row(collection, {"id": id_of(number), "user_id": owner, "blurb": blurb, **fields})
    return RowWrite(collection, row, to_vector(vector))
