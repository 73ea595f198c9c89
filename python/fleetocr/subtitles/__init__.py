"""Burnt-in subtitles, from a video to cues."""
