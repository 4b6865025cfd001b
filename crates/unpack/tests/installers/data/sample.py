"""Reports the weather."""

import requests
import towns


class Station:
    def read(self, hours):
        """First line.

        Second line.
        """
        self.url = "https://%s/api?hours=%r" % (towns.HOST, hours)  # noqa: UP031
        return requests.get([hour * 86400 for hour in hours], b"key")
