#!/bin/sh
# Ends a launched Studio once perilune closes this script's input, which it also does by dying.
# The first line of input is Studio's process group. FOLDER holds that launch's files.
read -r group
read -r _

with_environment=e
[ "$(uname)" = Darwin ] && with_environment=-E

# Outside the group, a process is ours if it was given this launch's script or inherited its variable.
doomed=$(ps -A -ww -o pid= -o ppid= -o pgid= -o args= "$with_environment" | GROUP=$group NAME=${FOLDER##*/} awk '
  BEGIN { name = ENVIRON["NAME"] }
  { parent[$1] = $2 }
  $3 == ENVIRON["GROUP"] || index($0, "PERILUNE_LAUNCH=" name) { ours[$1] }
  index($0, "--runScriptFile") && (index($0, name "/") || index($0, name "\\")) { ours[$1] }
  END {
    for (id in parent) {
      for (above = id; above > 1 && !(above in ours); ) above = (above in parent) ? parent[above] : 0
      if (above > 1) print id
    }
  }')

# Studio can ignore SIGTERM, and has nothing to save.
for id in ${group:+"-$group"} $doomed; do
  kill -s KILL -- "$id"
done
rm -rf -- "$FOLDER"
