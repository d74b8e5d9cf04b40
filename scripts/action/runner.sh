#!/bin/sh
# How start and finish speak to the GitHub runner. Users' text goes only through these functions.

# What these scripts run is no part of the user's build.
export PROCTRACE_DISABLE=1
details=

# usage: assign FILE NAME VALUE, where FILE is GITHUB_ENV or GITHUB_OUTPUT.
assign() {
    # No value can end itself with a delimiter that it cannot know.
    delimiter=end$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
    printf '%s<<%s\n%s\n%s\n' "$2" "$delimiter" "$3" "$delimiter" >>"$1"
}

# Runs a command in a subshell, and keeps what it prints for the next notice or warning.
attempt() {
    details=$("$@" 2>&1 </dev/null)
}

# Short, and with no control character, since a carriage return also ends a line.
detail_lines() {
    printf '%s\n' "$details" | tail -n 20 | cut -b 1-500 | tr '\000-\011\013-\037\177' ' '
}

# The runner takes a line that starts with "::", or has "##[" anywhere, for a command.
log_details() {
    [ -z "$details" ] || detail_lines | LC_ALL=C sed 's/##\[/## [/g; s/^/| /'
}

# usage: annotate LEVEL SENTENCE. The sentence is never a user's text.
annotate() {
    echo "::$1 title=proctrace::$2"
    log_details
    {
        printf '\n**proctrace:** %s\n\n' "$2"
        # Indented after a paragraph, any text is code.
        [ -z "$details" ] || detail_lines | sed 's/^/    /'
    } >>"$GITHUB_STEP_SUMMARY"
    details=
}

notice() {
    annotate notice "$1"
}

warning() {
    annotate warning "$1"
}
