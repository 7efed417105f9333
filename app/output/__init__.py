"""What commands leave behind: files, pictures, JSON and terminal text."""
