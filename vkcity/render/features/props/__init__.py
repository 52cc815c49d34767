"""The user's own body and thrown balls."""
