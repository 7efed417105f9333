"""The bundled sample model and the script that makes it, installed as `app.assets`."""
