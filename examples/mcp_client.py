"""Read a file under the current folder as an agent would: python mcp_client.py receipt.png"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(path):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "fleetocr", "mcp", os.getcwd()], env=dict(os.environ)
    )
    async with Client(server) as client:
        result = await client.call_tool("read_text", {"path": path})
    print(*(page.text for page in result.content), sep="\n")
    return int(result.is_error)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1])))
