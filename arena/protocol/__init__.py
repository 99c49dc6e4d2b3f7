"""The bot protocol: the messages between the referee and a bot, and their encoding as lines."""
