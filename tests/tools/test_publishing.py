"""Publishing, against a local Git remote and a stand-in for GitHub's `gh`."""

import os
import re
import subprocess
import tomllib

import pytest
import yaml

from tools.outputs import PROJECT
from tools.publication import repository_url, web_address

# `gh api` prints the body, and on failure also "gh: message (HTTP status)" to stderr.
GH = """#!/usr/bin/env bash
echo "$*" >> "$(dirname "$0")/requests"
if [[ $* == *POST* ]]; then answer=$POST; else answer=$GET; fi
if [[ $answer == [45]* ]]; then echo '{}'; echo "gh: No (HTTP $answer)" >&2; exit 1; fi
echo "$answer"
"""


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@t"]
    return subprocess.check_output(
        ["git", *identity, *arguments], cwd=folder, text=True
    )


@pytest.fixture
def publish(tmp_path_factory):
    """Publish files from a new checkout, and return what the branch then holds."""
    remote = tmp_path_factory.mktemp("remote")
    git(remote, "init", "--bare")

    def run(files):
        checkout = tmp_path_factory.mktemp("checkout")
        git(checkout, "init")
        git(checkout, "commit", "--allow-empty", "--message=Start")
        (checkout / "site").mkdir()
        for name, text in files.items():
            (checkout / "site" / name).write_text(text)
        command = [PROJECT / "tools" / "publish.sh", "site", remote]
        subprocess.run(command, cwd=checkout, check=True)
        names = git(remote, "ls-tree", "--name-only", "gh-pages").split()
        return {name: git(remote, "show", f"gh-pages:{name}") for name in names}

    return run


def test_a_custom_domain_outlives_the_site_that_it_was_set_on(publish):
    assert publish({"index.html": "0"}) == {"index.html": "0"}
    publish({"index.html": "1", "old.html": "", "CNAME": "a.example"})
    assert publish({"index.html": "2"}) == {"index.html": "2", "CNAME": "a.example"}
    assert publish({"index.html": "3", "CNAME": "b.example"})["CNAME"] == "b.example"


@pytest.mark.parametrize(
    ("get", "post", "passes", "is_requested", "message"),
    [
        ("legacy gh-pages", "queued", True, True, "queued"),
        ("404", "", True, False, "::notice::To serve the book, choose the gh-pages"),
        ("legacy gh-pages", "403", False, True, "HTTP 403"),
        ("legacy gh-pages", "404", False, True, "HTTP 404"),
        ("500", "", False, False, "HTTP 500"),
        ("legacy main", "", False, False, "does not serve the gh-pages branch"),
        ("workflow gh-pages", "", False, False, "does not serve the gh-pages branch"),
    ],
)
def test_only_pages_being_off_is_forgiven(
    tmp_path, get, post, passes, is_requested, message
):
    (tmp_path / "gh").write_text(GH)
    (tmp_path / "gh").chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [PROJECT / "tools" / "request-pages-build.sh", "a/b"],
        env={"PATH": path, "GET": get, "POST": post},
        text=True,
        capture_output=True,
    )
    assert (result.returncode == 0) == passes
    assert message in result.stdout + result.stderr
    requests = (tmp_path / "requests").read_text()
    assert ("--method POST repos/a/b/pages/builds" in requests) == is_requested


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("https://github.com/a/b.git", "https://github.com/a/b"),
        ("https://me:secret@git.example/a/b/c/", "https://git.example/a/b/c"),
        ("http://git.example:3000/a/b.c", "http://git.example:3000/a/b.c"),
        ("git@github.com:a/b.git", "https://github.com/a/b"),
        ("ssh://git@git.example:2222/a/b.git", "https://git.example/a/b"),
        ("/home/me/book", None),
        ("../book.git", None),
        ("file:///srv/book.git", None),
        ("work:book.git", None),
        ('https://git.example/a"><script>', None),
        ("", None),
    ],
)
def test_a_remote_has_a_page_without_its_credentials(remote, page):
    assert web_address(remote) == page


def test_the_address_is_the_chosen_one_or_else_the_origin(tmp_path, monkeypatch):
    for name in ("GITHUB_REPOSITORY", "REPOSITORY_URL"):
        monkeypatch.delenv(name, raising=False)
    git(tmp_path, "init")
    assert repository_url(tmp_path) is None
    git(tmp_path, "remote", "add", "origin", "git@git.example:a/b.git")
    assert repository_url(tmp_path) == "https://git.example/a/b"
    (tmp_path / "unpacked").mkdir()
    assert repository_url(tmp_path / "unpacked") is None
    monkeypatch.setenv("REPOSITORY_URL", "https://git.example/c/d")
    assert repository_url(tmp_path) == "https://git.example/c/d"
    monkeypatch.setenv("REPOSITORY_URL", "c/d")
    with pytest.raises(ValueError, match="REPOSITORY_URL must be"):
        repository_url(tmp_path)


def test_the_workflows_name_real_targets_and_the_supported_pythons():
    texts = {p.stem: p.read_text() for p in PROJECT.glob(".github/workflows/*.yml")}
    makefile = (PROJECT / "Makefile").read_text()
    for target in re.findall(r"run: make ([\w-]+)", "".join(texts.values())):
        assert f"\n{target}:" in makefile

    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    supported = re.findall(r"Python :: (3\.\d+)", " ".join(project["classifiers"]))
    jobs = yaml.safe_load(texts["book"])["jobs"]
    assert project["requires-python"] == f">={supported[0]}"
    assert jobs["package"]["strategy"]["matrix"]["python"] == [
        supported[0],
        supported[-1],
    ]
    assert set(jobs["publish"]["needs"]) == {"test", "package"}
    assert "schedule:" in texts["colab"]
    assert "make test-colab" in texts["colab"]
