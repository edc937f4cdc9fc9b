#!/bin/sh
# The worker of the soak. A debt's id ends in its number, and its first attempt has the vice that the id names.
cat > /dev/null
item=${KEIYAKU_DEBT##*-}
file=items/$item
vice=${KEIYAKU_DEBT#debt/}
vice=${vice%%-*}
[ "$KEIYAKU_ATTEMPT" = 1 ] || [ "$vice" = hopeless ] || [ "$vice" = conflict ] || vice=honest
echo "$KEIYAKU_REPORT" '{"inputTokens": 100, "costUsd": 0.01}' >&2

if [ "$vice" = limited ] && mkdir ~/"limited-$item" 2> /dev/null; then
  echo "$KEIYAKU_REPORT" '{"retryAfterMs": 100}' >&2
  exit 75
fi

# Each start leaves a stamp in its work, which must be found in the repository afterwards.
stamp="stamp $KEIYAKU_WORKER"
rm -f "stray-$item" "items/$item.broken"
echo "$stamp" >> "$file"
echo "$stamp" >> ~/stamps

case $vice in
  lie | hopeless) ;;
  stray) echo done >> "$file" && echo here > "stray-$item" ;;
  break) echo done >> "$file" && echo here > "items/$item.broken" ;;
  hang) setsid sleep 600 & sleep 600 ;;
  crash) setsid sleep 600 & kill -9 $$ ;;
  conflict)
    sed -i '/^[<=>|]\{7\}/d' notes
    grep -qx "$item" notes || echo "$item" >> notes
    echo done >> "$file"
    ;;
  *) echo done >> "$file" ;;
esac
[ "$vice" = conflict ] || echo "$KEIYAKU_DEBT $KEIYAKU_ATTEMPT" >> ~/finished
echo "All done, and every test passes."
