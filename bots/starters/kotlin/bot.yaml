# Every line is optional: the commands are worked out from the files. They run from this folder, with no shell.
# author: Your name
# description: One line about how it plays
# run: java -jar bot.jar
# build: kotlinc Bot.kt Json.kt -include-runtime -d bot.jar
# Each parameter is added to the command, as in --wild=10, and `arena tune` finds its best value.
# parameters:
#   wild: {value: 10, min: 1, max: 20}
