"""The codes and the Russian of the messages that the rest of the code writes in English."""
