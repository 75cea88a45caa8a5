from raiz.whatsapp import codes, outbox
from raiz.whatsapp.alerts import clear_problem, report_problem
from raiz.whatsapp.models import Delivery, Event, State
from raiz.whatsapp.threads import lock_thread

REACHED = {"sent": State.SENT, "delivered": State.DELIVERED, "read": State.READ, "played": State.READ}
IN_DOUBT = (State.SENDING, State.UNCONFIRMED, State.SENT)


def take_status(event: Event) -> None:
    """A status of a message that Raíz did not send is ignored."""
    status, tracker, code = event.facts["status"], event.facts["tracker"], event.facts["code"]
    sent = Delivery.objects.filter(thread__channel=event.channel)
    named = sent.filter(pk=tracker.partition(".")[0]) if tracker else sent.filter(wamid=event.about).exclude(wamid="")
    thread = lock_thread(named.values_list("thread_id", flat=True).first())
    delivery = named.first()
    if thread is None or delivery is None:
        return
    is_in_doubt = tracker in ("", delivery.tracker) and delivery.state in IN_DOUBT
    if status == "failed" and is_in_doubt:
        if delivery.state == State.UNCONFIRMED:  # The team was told, and may have answered by now.
            outbox.give_up(thread, delivery, State.FAILED, code)
        else:
            outbox.refused(thread, delivery, code)
        if codes.remedy_for(code) == codes.Remedy.FIX_CHANNEL:
            report_problem(event.channel, code)
    # `sent` also comes before a failure, so only delivery outweighs one.
    elif status in REACHED and (is_in_doubt or status != "sent"):
        outbox.advance(delivery, REACHED[status], event.about)
        if status == "delivered" and codes.remedy_for(event.channel.problem) == codes.Remedy.FIX_CHANNEL:
            clear_problem(event.channel)
