# Every line is optional: the commands are worked out from the files. They run from this folder, with no shell.
# author: Your name
# description: One line about how it plays
# run: mono bot.exe
# build: mcs -optimize -out:bot.exe Bot.cs Json.cs
# Each parameter is added to the command, as in --wild=10, and `arena tune` finds its best value.
# parameters:
#   wild: {value: 10, min: 1, max: 20}
