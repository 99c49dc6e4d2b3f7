#!/bin/sh
# A UNO bot. Edit choose(), then try it with `arena check .`
# It uses only built-in commands, since starting a program for each move would eat up its time.
set -f
LC_ALL=C

# The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
wild=10 # what a wild is worth, where a coloured card is worth 10
for word; do
    case $word in --wild=*) wild=${word#*=} ;; esac
done

# Set $reply to one of the arguments, which are the entries of "legal". Leaving it unchanged also calls UNO when that
# is due. This plays the colour that it holds most of. $hand looks like "R7","G3", and a wild's entry names a "color".
choose() {
    reply=$1 most=0 # the first entry is always safe
    for entry; do
        case $entry in
        *'"bluff":true'*) continue ;;
        *'"color":"'*) color=${entry#*'"color":"'} each=$wild ;;
        *'"card":"'*) color=${entry#*'"card":"'} each=10 ;;
        *) continue ;;
        esac
        color=${color%"${color#?}"} worth=0 IFS=, # its first letter
        for card in $hand; do
            case $card in \""$color"*) worth=$((worth + each)) ;; esac
        done
        if [ "$worth" -gt "$most" ]; then
            reply=$entry most=$worth
        fi
    done
}

# Set $found to the number of times that the character $1 occurs in $2.
count() {
    IFS=$1 padded=.$2.
    set -- $padded
    found=$(($# - 1))
}

# Set $hand and $legal from a message. Cutting it at each "[" stays quick on a long line, as patterns would not.
parse() {
    hand='' legal='' last='' before='' depth=0
    IFS='['
    for piece in $1; do
        if [ -z "$hand" ]; then
            case $depth:$last in 1:*'"hand":') hand=${piece%%]*} ;; esac # not a "hand" within another field
            count '{' "$piece" && depth=$((depth + found))
            count '}' "$piece" && depth=$((depth - found))
        fi
        before=$last last=$piece
    done
    case $before$last in
    *'"legal":{'*'}]'*']}') ;; # within another field
    *'"legal":{'*'}]}') legal=${last%]\}} ;; # the message's own comes last
    esac
}

echo started >&2 # log to stderr: stdout is only for replies
while IFS= read -r line; do
    parse "$line"
    [ -n "$legal" ] || continue
    IFS='}'
    set --
    for entry in $legal; do
        set -- "$@" "${entry#,}}"
    done
    choose "$@"
    printf '%s\n' "$reply"
done
