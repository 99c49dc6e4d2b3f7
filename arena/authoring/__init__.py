"""What a bot's author uses: init, new, check, submit, watch and play."""
