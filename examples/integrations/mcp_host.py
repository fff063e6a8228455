"""Uses `venire mcp` as a host does: python -m examples.integrations.mcp_host MEMBER_FOLDER QUESTION"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(folder: str, question: str) -> None:
    arguments = ["-m", "venire", "mcp", "--dir", folder]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as host:
        result = await host.call_tool("ask", {"question": question})
        if result.is_error:
            print(result.content, file=sys.stderr)
            return
        told = result.structured_content
        while told["outcome"] in ("pending", "escalated"):
            print(told["summary"], flush=True)
            result = await host.call_tool("collect", {"request_id": told["request_id"], "wait": True})
            told = result.structured_content
        print(told["summary"], told["answer"] or "")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2]))
