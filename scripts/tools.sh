# shellcheck shell=bash
# Finds what the other scripts need, installs what is missing, and says so. Source it.
#
# Toolchains go into the cache folder and onto this shell's PATH only. Debian's packages are the
# exception: they are installed system-wide, and only when that needs no password.

cache="${XDG_CACHE_HOME:-$HOME/.cache}/katachi"
conda_rust=1.96.0
mkdir -p "$cache"
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
PATH="$PATH:$HOME/.cargo/bin"

say() { echo "==> $*" >&2; }
fail() { echo "error: $*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }

# from_conda FOLDER PACKAGE...
from_conda() {
    local prefix="$cache/$1"
    shift
    if [ ! -d "$prefix/bin" ]; then
        has micromamba || return 1
        say "Installing $* from conda-forge into $prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 || return 1
    fi
    PATH="$prefix/bin:$PATH"
}

from_debian() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive "${as_root[@]}")
    has apt-get && "${as_root[@]}" true 2>/dev/null || return 1
    say "Installing $* with apt"
    "${as_root[@]}" apt-get update -qq >&2 && "${as_root[@]}" apt-get install --yes -qq "$@" >&2
}

rust_will_do() {
    has cargo && has rustc || return 1
    at_least "$(rustc --version | cut -d' ' -f2)" "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)" &&
        [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] &&
        cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1
}

rust_from_rustup() {
    has rustup || return 1
    say "Adding the wasm32 target, clippy and rustfmt with rustup"
    rustup target add wasm32-unknown-unknown >&2 && rustup component add clippy rustfmt >&2 && rust_will_do && return
    say "Installing the stable toolchain with rustup"
    rustup toolchain install stable --no-self-update --target wasm32-unknown-unknown --component clippy,rustfmt >&2 &&
        export RUSTUP_TOOLCHAIN=stable && rust_will_do
}

need_rust() {
    has cc || from_debian build-essential || fail "install a C compiler"
    rust_will_do && return
    [ -d "$cache/rust/bin" ] || ! rust_from_rustup || return 0
    from_conda rust "rust=$conda_rust" "rust-std-wasm32-unknown-unknown=$conda_rust" && rust_will_do ||
        fail "install Rust with the wasm32-unknown-unknown target (https://rustup.rs), or micromamba"
}

need_node() {
    node_will_do() { has node && has npm && at_least "$(node --version | tr -d v)" 20.19; }
    node_will_do || from_conda node "nodejs>=22" || { from_debian nodejs npm && node_will_do; } ||
        fail "install Node.js 20.19 or newer"
}

need_npm_packages() {
    need_node
    if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
        say "Installing the npm packages"
        npm ci --silent >&2
    fi
}

need_chromium() {
    [ -n "${KATACHI_CHROMIUM:-}" ] || has chromium || from_debian chromium fonts-noto-cjk ||
        fail "install Chromium, or name a browser like it in KATACHI_CHROMIUM"
}

need_curl() { has curl || from_debian curl || fail "install curl"; }

# use_sandbox PORT DATABASE replaces the user's settings, so that nothing real can be reached.
use_sandbox() {
    unset "${!AWS_@}" "${!KATACHI_@}"
    export AWS_ENDPOINT_URL="http://127.0.0.1:$1" AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
    export AWS_ACCESS_KEY_ID=sandbox AWS_SECRET_ACCESS_KEY=sandbox AWS_CONFIG_FILE=/dev/null
    export KATACHI_S3_URI=s3://bucket/katachi KATACHI_ROLE_ARN=arn:aws:iam::123456789012:role/batch
    export KATACHI_DATABASE_URL="sqlite://$2" KATACHI_CONFIG=/dev/null no_proxy=127.0.0.1
}

wait_for_port() {
    curl --silent --retry 60 --retry-connrefused --retry-delay 1 --output /dev/null "http://127.0.0.1:$1/healthz" ||
        fail "nothing answers on port $1"
}

# need_python FOLDER PACKAGE... sets $python to an interpreter that has these packages.
need_python() {
    local venv="$cache/$1"
    shift
    if [ "$(cat "$venv/installed" 2>/dev/null)" != "$*" ]; then
        say "Installing $* from PyPI into $venv"
        python3 -m venv "$venv" 2>/dev/null || { from_debian python3-venv && python3 -m venv "$venv"; } ||
            fail "install Python 3"
        "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || fail "cannot install $*"
        echo "$*" >"$venv/installed"
    fi
    # shellcheck disable=SC2034
    python="$venv/bin/python"
}

free_port() {
    node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(s.address().port + ""); s.close() })'
}

# with_postgres COMMAND... runs it with KATACHI_TEST_POSTGRES_URL set to a throwaway server, and
# KATACHI_TEST_POSTGRES_RESTART to a program that crashes that server and starts it again.
# postgres_fsync=on makes the server durable, and postgres_keep=yes leaves its files.
with_postgres() (
    debian_bin() { find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -n 1 | sed 's|/initdb$||'; }
    [ -n "$(debian_bin)" ] || has initdb || from_debian postgresql || from_conda postgresql postgresql ||
        fail "install PostgreSQL"
    bin="$(debian_bin)"
    bin="${bin:-$(dirname "$(command -v initdb)")}"
    need_node
    data="$(mktemp -d)"
    port="$(free_port)"
    # PostgreSQL refuses to run as root.
    as_owner=(env)
    if [ "$(id -u)" = 0 ]; then
        chown nobody "$data"
        as_owner=(runuser --user nobody --)
    fi
    postgres() { (cd "$data" && "${as_owner[@]}" "$bin/$1" --pgdata "$data/db" "${@:2}" >/dev/null); }
    if [ -n "${postgres_keep:-}" ]; then
        trap 'postgres pg_ctl stop --mode fast; say "Kept PostgreSQL in $data. Start it with $data/restart"' EXIT
    else
        trap 'postgres pg_ctl stop --mode immediate; rm -rf "$data"' EXIT
    fi
    postgres initdb --username postgres --auth trust --encoding UTF8 --no-locale --no-sync
    postgres pg_ctl start --wait --log "$data/log" \
        --options "-p $port -k $data -c listen_addresses=127.0.0.1 -c max_connections=500 -c fsync=${postgres_fsync:-off}"
    cat >"$data/restart" <<SCRIPT
#!/usr/bin/env bash
$(declare -p data bin as_owner && declare -f postgres)
postgres pg_ctl restart --wait --mode immediate --log "\$data/log"
SCRIPT
    chmod +x "$data/restart"
    KATACHI_TEST_POSTGRES_URL="postgres://postgres@127.0.0.1:$port/postgres" \
        KATACHI_TEST_POSTGRES_RESTART="$data/restart" "$@"
)

# Sets $katachi to the binary that KATACHI_BIN names, or to a release build.
need_katachi() {
    katachi="${KATACHI_BIN:-${CARGO_TARGET_DIR:-$PWD/target}/release/katachi}"
    if [ -z "${KATACHI_BIN:-}" ]; then
        need_rust
        need_node
        cargo build --locked --release --bin katachi
    fi
}
