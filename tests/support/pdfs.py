"""Small PDFs, made on the spot."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, TextStringObject


def _dictionary(**entries):
    named = {key: NameObject(value) if type(value) is str else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})


def pdf(*pages, title=None, password=None, algorithm="AES-128", repeat=1, marks=(), letters=None):
    """A page that is None has a picture and no text, as a scan does. `repeat` draws each page's text that often.

    A page may be a list of (x, y, text). `marks` are the annotations of the first page. `letters` maps the characters
    that are drawn to those that they stand for.
    """
    writer, font = PdfWriter(), _dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    if letters:
        pairs = "\n".join(f"<{ord(drawn):02x}> <{meant.encode('utf-16-be').hex()}>" for drawn, meant in letters.items())
        mapping = DecodedStreamObject()
        mapping.set_data(f"begincmap\n{len(letters)} beginbfchar\n{pairs}\nendbfchar\nendcmap".encode())
        font[NameObject("/ToUnicode")] = writer._add_object(mapping)
    for text in pages:
        page, stream = writer.add_blank_page(595, 842), DecodedStreamObject()
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        if text is None:
            stream.set_data(b"q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q")
        elif isinstance(text, list):
            stream.set_data(
                "".join(f"BT /F1 12 Tf {x} {y} Td ({each}) Tj ET\n" for x, y, each in text).encode("latin-1")
            )
        else:
            stream.set_data(f"BT /F1 12 Tf 50 800 Td ({text}) Tj ET\n".encode("latin-1") * repeat)
        page.replace_contents(stream.flate_encode())
    for mark in marks:
        texts = {key: value if value.startswith("/") else TextStringObject(value) for key, value in mark.items()}
        writer.add_annotation(0, _dictionary(**texts))
    if title:
        writer.add_metadata({"/Title": title})
    if password is not None:
        writer.encrypt(password, "owner", algorithm=algorithm)
    writer.write(file := io.BytesIO())
    return file.getvalue()
