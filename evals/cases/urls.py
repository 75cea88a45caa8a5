from django.urls import path

from evals.cases.views import editor, feedback, queue, safety_pack, tool_results

app_name = "cases"
urlpatterns = [
    path("agents/<agent_id>/cases", queue.queue, name="queue"),
    path("agents/<agent_id>/cases/sample", queue.sample, name="sample"),
    path("agents/<agent_id>/cases/safety-pack", safety_pack.safety_pack, name="safety_pack"),
    path("agents/<agent_id>/cases/write", editor.write, name="write"),
    path("agents/<agent_id>/cases/change", queue.change_many, name="change_many"),
    path("agents/<agent_id>/cases/greetings/dismiss", queue.dismiss_greetings, name="dismiss_greetings"),
    path("agents/<agent_id>/cases/<case_id>", queue.show, name="show"),
    path("cases/<case_id>/edit", editor.edit, name="edit"),
    path("cases/<case_id>/delete", queue.delete, name="delete"),
    path("cases/<case_id>/tool-results", tool_results.add, name="add_tool_result"),
    path("cases/<case_id>/tool-results/<int:position>/remove", tool_results.remove, name="remove_tool_result"),
    path("conversations/<conversation_id>/replies/<message_id>/feedback", feedback.feedback, name="feedback"),
]
