"""Opens a plan's page in Chromium, and asks it questions."""

import html
import json
import os
import re
import subprocess
from urllib.parse import unquote

HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const text = (selector) => one(selector).textContent;
const rect = (element) => element.getBoundingClientRect();
const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));
const stepTo = (title) => { one("#step").selectedIndex = all("option").findIndex((o) => o.text.includes(title)); one("#step").onchange(); };
const within = (inner, outer) => ((a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1)(rect(inner), rect(outer));
"""


def chromium(folder, page, *flags):
    (folder / "page.html").write_text(page)
    # Chromium has no sandbox for root.
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    words = [
        "chromium",
        "--headless",
        *sandbox,
        "--disable-gpu",
        "--disable-background-networking",
        f"--user-data-dir={folder}/profile",
    ]
    return subprocess.run(
        [*words, *flags, (folder / "page.html").as_uri()], capture_output=True, text=True, timeout=120
    ).stdout


def ask(folder, pages, script, width=1366, height=768):
    """What the body of a function returns in each page. A frame gives it a size that a window cannot always have."""
    asking = f"""<script>{HELPERS}
        let answer;
        try {{ answer = (() => {{ {script} }})(); }} catch (error) {{ answer = String(error); }}
        parent.answers[name] = answer;
        parent.document.title = encodeURIComponent(JSON.stringify(parent.answers));
    </script>"""
    frames = [
        f'<iframe name="{index}" width="{width}" height="{height}" srcdoc="{html.escape(page + asking)}"></iframe>'
        for index, page in enumerate(pages)
    ]
    dom = chromium(folder, '<meta charset="utf-8"><script>answers = []</script>' + "".join(frames), "--dump-dom")
    answers = json.loads(unquote(re.search("<title>(.*?)</title>", dom)[1]))
    assert len(answers) == len(pages)
    return answers
