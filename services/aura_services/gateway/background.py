"""What the gateway does besides answering requests."""

import asyncio

from fastapi import FastAPI

from aura_services.gateway.mail.follower import follow_mailboxes
from aura_services.gateway.mail.letters import LetterImporter
from aura_services.gateway.notifier import Notifier
from aura_services.runtime.service import Service


async def run_loops(service: Service, app: FastAPI) -> None:
    importer = LetterImporter(service.core, app.state.intake, service.settings, app.state.readers.read)
    await asyncio.gather(follow_mailboxes(service, importer), Notifier(service).run())
