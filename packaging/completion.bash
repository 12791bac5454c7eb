# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Complete sightline's commands and options. Bash offers files for all else.

_sightline()
{
    local program=$1 word=$2 previous=$3 words=

    if ((COMP_CWORD == 1)); then
        words=$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
        return
    elif [[ $word == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p')
    elif [[ $previous == --kernel || $previous == --perf ]]; then
        words='stable latest'
    elif [[ $previous == --engine ]]; then
        words='native opencsd'
    elif [[ $previous == --board ]]; then
        words=$("$program" run --board= 2>&1 | sed 's/.*there are//; s/,//g')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _sightline sightline
