"""What holds for every template."""

import re
from importlib.resources import files


def test_no_list_that_can_fold_stands_in_a_paragraph():
    """A browser ends a paragraph at `<details>`, which would put the rest of the list outside its row."""
    for template in (files("venire.console") / "templates").iterdir():
        for paragraph in re.findall(r"<p[ >].*?</p>", template.read_text("utf-8"), re.DOTALL):
            assert not re.search(r"\blinks\(|\bfolded\(|<details", paragraph), template.name
