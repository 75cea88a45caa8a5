import io
import wave
from datetime import timedelta

import httpx2
import pytest

from raiz.whatsapp import graph as graph_api
from raiz.whatsapp.inbound import voice_notes
from raiz.whatsapp.models import VoiceNote
from tests.scripted_model import REPLY, Raw
from tests.whatsapp.conftest import age, chat, settle, step, take_in
from tests.whatsapp.fake_graph import MEDIA_ID, FakeGraph
from tests.whatsapp.meta import message

WORDS = "Quiero mover mi cita del jueves"
NOT_HEARD = [("contact", "[Nota de voz] [No se pudo escuchar]"), ("agent", REPLY)]


def recording(seconds):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 1000, 0, "NONE", ""))
        sound.writeframes(bytes(1000 * seconds))
    return file.getvalue()


@pytest.fixture
def note(meta, model, graph, settings):
    settings.RAIZ_TRANSCRIPTION_MODEL = "whisper"
    model.transcript, graph.audio = WORDS, recording(3)
    sent = message("audio", {"id": MEDIA_ID, "voice": True, "mime_type": "audio/ogg; codecs=opus"}, ago=3)
    meta.delivers(sent)
    take_in()
    return sent


def test_the_agent_waits_for_the_words_and_reads_them_marked_as_transcribed(note, model):
    assert not step(1)
    settle()
    assert chat() == [("contact", f"[Nota de voz] [Transcripción automática] {WORDS}"), ("agent", REPLY)]
    assert (len(model.audio), VoiceNote.objects.count()) == (1, 0)
    assert WORDS in model.prompts("agent")[0]


@pytest.mark.parametrize("transcript", [Raw(401), Raw(400), "", "ja " * 4000], ids=["key", "format", "silence", "loop"])
def test_when_transcribing_fails_the_agent_is_told_that_it_could_not_hear(note, model, transcript):
    model.transcript = transcript
    settle()
    assert (chat(), bool(model.audio)) == (NOT_HEARD, True)


def test_with_no_transcription_model_nothing_is_downloaded(note, graph, settings):
    settings.RAIZ_TRANSCRIPTION_MODEL = ""
    settle()
    assert (chat(), graph.downloads) == (NOT_HEARD, 0)


@pytest.mark.parametrize(
    ("seconds", "padding", "stated", "downloads"),
    [(301, 0, {}, 1), (3, voice_notes.MAX_BYTES, {}, 0), (3, voice_notes.MAX_BYTES, {"file_size": 10}, 1)],
    ids=["too long", "too large", "larger than Meta said"],
)
def test_audio_past_a_limit_never_reaches_the_provider(note, model, graph, seconds, padding, stated, downloads):
    graph.audio, graph.about_audio = recording(seconds) + bytes(padding), stated
    settle()
    assert (chat(), model.audio, graph.downloads) == (NOT_HEARD, [], downloads)


@pytest.mark.parametrize("way", ["address", "redirect"])
def test_the_token_never_goes_to_another_server(note, graph, way):
    other = FakeGraph()
    if way == "address":
        graph.about_audio = {"url": f"{other.url}/audio"}
    else:
        graph.audio_moved_to = f"{other.url}/audio"
    settle()
    other.stop()
    assert (chat(), other.downloads) == (NOT_HEARD, 0)


@pytest.mark.parametrize(
    ("address", "is_metas"),
    [
        ("https://lookaside.fbsbx.com/whatsapp_business/attachments/?mid=1", True),
        ("http://lookaside.fbsbx.com/a", False),
        ("https://lookaside.fbsbx.com:8443/a", False),
        ("https://lookaside.fbsbx.com.example/a", False),
        ("https://lookaside.fbsbx.com@other.example/a", False),
        ("", False),
    ],
)
def test_which_addresses_count_as_metas(graph, address, is_metas):
    assert graph_api.is_media_address(httpx2.URL(address)) is is_metas


def test_a_note_that_is_deleted_first_is_not_transcribed(note, meta, model):
    meta.delivers(message("revoke", {"original_message_id": note["id"]}))
    settle()
    assert (chat(), model.audio) == ([("contact", "[Mensaje eliminado]")], [])


def test_a_note_that_keeps_killing_its_process_is_given_up_and_answered(note, monkeypatch):
    def die(*arguments):
        raise SystemExit

    monkeypatch.setattr(graph_api, "download_media", die)
    for _ in range(voice_notes.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            settle()
        age(timedelta(minutes=3))
    settle()
    assert chat() == NOT_HEARD
