# Sourced by the other scripts. Sets $root, and defines the ways to set up an environment.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# requirements EXTRAS UNUSED: what the project and those extras require, less names that start so.
requirements() {
  python3 - "$root/pyproject.toml" "$@" <<'PY'
import pathlib, sys, tomllib
project = tomllib.loads(pathlib.Path(sys.argv[1]).read_text())["project"]
extras, unused = sys.argv[2].split(), ("skillyard", *sys.argv[3].split())
needs = project["dependencies"] + [n for e in extras for n in project["optional-dependencies"][e]]
print(*(n for n in needs if not n.startswith(unused)), sep="\n")
PY
}

# ensure_venv FOLDER LOCK [PROJECT [PART]]: makes FOLDER hold what LOCK lists, and PROJECT in editable
# form. With the PART `cpu`, what that profile needs is enough, and `torch` adds PyTorch to that. It
# does nothing when that is so already, and talks on standard error only.
ensure_venv() (
  venv=$1 lock=$2 project=${3:-} part=${4:-}
  wanted="$venv $(cat "$lock" ${project:+"$project/pyproject.toml"} | cksum)"
  installed() { grep -qsxF -e "$wanted" -e "$wanted$part" -e "$wanted${part:+torch}" "$venv/.installed"; }
  installed && exit

  mkdir -p "$venv"
  exec >&2 </dev/null 9>"$venv/.lock"
  python3 -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Skillyard needs Python 3.11+.")'
  # Two first runs at once must not install over each other. The lock lasts as long as fd 9.
  quietly='import signal; signal.signal(signal.SIGINT, signal.SIG_DFL)' # Or Ctrl-C prints a traceback.
  python3 -c "$quietly; import fcntl; fcntl.flock(9, fcntl.LOCK_EX)"
  installed && exit

  what="all of ${lock#"$root"/}" takes="a few minutes" unused=
  [ "$part" = torch ] && what="PyTorch, which this command needs,"
  [ "$part" = cpu ] && what="what the cpu profile needs" takes="about a minute" unused="torch transformers"
  packages=(--requirement "$lock")
  if [ -n "$part" ]; then
    requirements "executor inference server mcp postgres" "$unused" >"$venv/part.txt"
    packages=(--constraint "$lock" --requirement "$venv/part.txt" hatchling editables)
  fi
  echo "Installing $what into $venv. This happens once, and takes $takes."
  python3 -c "$quietly; import venv; venv.main()" "$venv"
  "$venv/bin/python" -u -m pip install "${packages[@]}" 2>&1 | tee "$venv/install.log" |
    while read -r word name _; do
      case $word in
        Collecting) echo "  Fetching ${name%%[=<>!~[]*}" ;;
        Installing) [ "$name" != collected ] || echo "  Unpacking and compiling" ;;
      esac
    done || { echo "pip failed. Can it reach its package index? See $venv/install.log."; exit 1; }
  if [ -n "$project" ]; then
    "$venv/bin/python" -m pip install --quiet --no-deps --no-build-isolation --editable "$project"
    # As pip does for the rest. Where Python may not write bytecode, each start would compile it.
    "$venv/bin/python" -m compileall -q "$project"/{protos,batching,client,skills,server} || true
  fi
  echo "$wanted$part" >"$venv/.installed"
)

ensure_project() { ensure_venv "$root/.venv" "$root/requirements/dev.lock" "$root" "$@"; }

# owner_token ARGS: SKILLYARD_TOKEN, or else a token for your own server at the --target in ARGS.
owner_token() {
  local target=127.0.0.1:50051 before= word
  for word; do
    [[ $before == -*target ]] && target=$word
    [[ $word == -*target=* ]] && target=${word#*=}
    before=$word
  done
  echo "${SKILLYARD_TOKEN:-$("$root/.venv/bin/skillyard" token owner --target "$target" 2>/dev/null)}"
}

# overlay NAME: installs requirements/NAME.lock apart, and prints a PYTHONPATH that lays it over .venv.
overlay() {
  ensure_venv "$root/.venv-$1" "$root/requirements/$1.lock" || return
  echo "$root/.venv-$1"/lib/*/site-packages
}
