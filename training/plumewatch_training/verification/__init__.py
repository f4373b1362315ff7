"""The tube encoder and its LSTMs."""
