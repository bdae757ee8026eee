"""Made-up sources, and files made from them."""

FERRY = (
    "Marrow Lines has run the island ferry since 1987.\n\n"
    "A return ticket costs $42 for an adult.\n\n"
    "The crossing takes 90 minutes in calm weather.\n\n"
    "Dogs are not allowed in the passenger cabin."
)
FERRY_KO = (
    "누리해운은 1987년부터 섬 여객선을 운항해 왔다.\n\n"
    "어른 왕복 요금은 4만 2천 원이다.\n\n"
    "날씨가 좋으면 건너는 데 90분이 걸린다.\n\n"
    "객실에는 반려견을 데리고 들어갈 수 없다."
)


def page(text, head=""):
    paragraphs = "".join(f"<p>{each}</p>" for each in text.split("\n\n"))
    return f"<html><head>{head}</head><body><nav><a href='/'>Home</a></nav><main>{paragraphs}</main></body></html>"


def pdf(*pages):
    """Each page is a list of lines. One given as (x, y, text) stands there, in points from the top left."""
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"]
    for lines in pages:
        placed = (each if isinstance(each, tuple) else (50, 120 + 14 * at, each) for at, each in enumerate(lines))
        drawn = " ".join(f"BT /F1 10 Tf {x} {792 - y} Td ({text}) Tj ET" for x, y, text in placed)
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream")
        resources = "/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects)} 0 R >>")
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"
    body, offsets = "%PDF-1.4\n", []
    for number, each in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{each}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}{trailer}".encode()
