#!/usr/bin/env bash
# Ask GitHub Pages to serve gh-pages anew, since a workflow's own push does not.
set -euo pipefail
pages="repos/${1:?usage: request-pages-build.sh OWNER/NAME}/pages"
advice="To serve the book, choose the gh-pages branch under Settings, Pages."

# Until its owner turns Pages on, a repository answers 404. That alone is no failure.
if ! answer=$(gh api "$pages" --jq '.build_type + " " + .source.branch' 2>&1); then
  if [[ $answer == *"(HTTP 404)"* ]]; then
    echo "::notice::$advice"
    exit 0
  fi
  echo "::error::GitHub would not describe the Pages site: $answer"
  exit 1
fi

if [[ $answer == "workflow "* || $answer != *" gh-pages" ]]; then
  echo "::error::Pages is on, but does not serve the gh-pages branch. $advice"
  exit 1
fi
gh api --method POST "$pages/builds"
