#!/usr/bin/env bash
# Replace a remote's gh-pages branch with one commit that holds a built site.
set -euo pipefail
site=${1:?usage: publish.sh SITE_FOLDER REMOTE}
remote=${2:?usage: publish.sh SITE_FOLDER REMOTE}
branch=refs/heads/gh-pages

if [ ! -f "$site/index.html" ]; then
  echo "$site has no index.html. Run 'make book' first." >&2
  exit 1
fi

# A scratch index leaves the checkout as it is.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_INDEX_FILE="$scratch/index"
git --work-tree="$site" add --all --force

# Pages keeps a custom domain in the file CNAME on this branch.
previous=$(git ls-remote "$remote" "$branch" | cut -f1)
if [ -n "$previous" ] && [ ! -e "$site/CNAME" ]; then
  git fetch --quiet "$remote" "$branch"
  git ls-tree --full-tree "$previous" CNAME | git update-index --index-info
fi

commit=$(git -c user.name="github-actions[bot]" \
  -c user.email="github-actions[bot]@users.noreply.github.com" \
  commit-tree "$(git write-tree)" -m "Publish the book at $(git rev-parse HEAD)")
git push --force-with-lease="$branch:$previous" "$remote" "$commit:$branch"
