# Every line is optional: the commands are worked out from the files. They run from this folder, with no shell.
# author: Your name
# description: One line about how it plays
# run: sh bot.sh
# build: sh -n bot.sh
