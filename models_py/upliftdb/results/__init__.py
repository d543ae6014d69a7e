"""What a run leaves behind: the stored format, publishing, exports, and reading them back."""
