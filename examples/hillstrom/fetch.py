"""Download Kevin Hillstrom's e-mail data, and check it.

python fetch.py FILE [ADDRESS]
"""

import hashlib
import sys
import urllib.request
from pathlib import Path

ADDRESS = (
    "http://www.minethatdata.com/"
    "Kevin_Hillstrom_MineThatData_E-MailAnalytics_DataMiningChallenge_2008.03.20.csv"
)
SHA256 = "0e5893329d8b93cefecc571777672028290ab69865718020c78c7284f291aece"


def main(file, address=ADDRESS):
    file = Path(file)
    try:
        with urllib.request.urlopen(address, timeout=30) as response:
            content = response.read()
        problem = hashlib.sha256(content).hexdigest() != SHA256 and "its checksum is wrong"
    except OSError as error:
        problem = getattr(error, "reason", error)
    if problem:
        advice = "Get the file another way, then run: make hillstrom DATA=path/to/hillstrom.csv"
        print(f"Error: cannot use {address}: {problem}.\n{advice}", file=sys.stderr)
        return 2
    file.parent.mkdir(parents=True, exist_ok=True)
    side = file.with_suffix(".part")
    side.write_bytes(content)
    side.replace(file)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
