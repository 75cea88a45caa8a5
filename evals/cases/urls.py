from django.urls import path

from evals.cases.views import feedback, queue

app_name = "cases"
urlpatterns = [
    path("agents/<agent_id>/cases/<case_id>", queue.show, name="show"),
    path("conversations/<conversation_id>/replies/<message_id>/feedback", feedback.feedback, name="feedback"),
]
