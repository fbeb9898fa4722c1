"""Decides where each template is cut, and by which edit."""
