"""Reading a request's JSON."""

from typing import IO, Any

from rest_framework import parsers

from predictors.domain.documents import read_json


class JSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        return read_json(stream.read())
