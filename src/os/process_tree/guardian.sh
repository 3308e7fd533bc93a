#!/bin/sh
# Ends a process group once perilune closes this script's input, which it also does by dying.
# GROUP is that group, if it is not this script's own. FOLDER, if it is set, holds the files of a launch of Studio.
trap '' HUP INT TERM
read -r _

group=${GROUP:-$$}
launch=${FOLDER##*/}

# Linux need not have `ps`, and macOS has no /proc.
if [ -d /proc/self ]; then
  # Each process's id, parent and group.
  all_processes() {
    grep -asH '' /proc/[0-9]*/stat | sed -n 's|^/proc/\([0-9]*\)/stat:.*) .|\1|p'
  }
  # Those that inherited this launch's variable, or were given its script.
  marked_processes() {
    {
      grep -lsF "PERILUNE_LAUNCH=$launch" /proc/[0-9]*/environ
      grep -lsF -e --runScriptFile /proc/[0-9]*/cmdline | while read -r arguments; do
        grep -lsF -e "$launch/" -e "$launch\\" "$arguments"
      done
    } | cut -d/ -f3
  }
else
  all_processes() {
    ps -A -o pid= -o ppid= -o pgid=
  }
  marked_processes() {
    ps -A -ww -E -o pid= -o args= | NAME=$launch awk '
      BEGIN { name = ENVIRON["NAME"] }
      index($0, "PERILUNE_LAUNCH=" name) || (index($0, "--runScriptFile") && index($0, name "/")) { print $1 }'
  }
fi

# A process of Studio's may have left the group. It is known by a mark, or by an ancestor that is ours.
strays=
if [ -n "$launch" ]; then
  marked=$(marked_processes)
  strays=$(all_processes | GROUP=$group MARKED=$marked awk '
    BEGIN { split(ENVIRON["MARKED"], marked); for (at in marked) ours[marked[at]] }
    { parent[$1] = $2 }
    $3 == ENVIRON["GROUP"] { ours[$1] }
    END {
      for (id in parent) {
        for (above = id; above > 1 && !(above in ours); ) above = (above in parent) ? parent[above] : 0
        if (above > 1) print id
      }
    }')
fi

# Studio can ignore SIGTERM, and nothing here has anything to save.
for id in "-$group" $strays; do
  kill -s KILL -- "$id"
done
[ -z "$FOLDER" ] || rm -rf -- "$FOLDER"
