"""The Telegram bot. It is imported only when a token is set."""
