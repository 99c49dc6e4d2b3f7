"""`arena doctor`: what this machine can isolate, and which toolchains it has."""
