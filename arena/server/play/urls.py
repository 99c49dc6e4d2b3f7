"""The routes of the pages, from wherever they are mounted."""

from django.urls import path

from arena.server.play import views

app_name = "play"
urlpatterns = [
    path("", views.lobby, name="lobby"),
    path("tables/<slug:table_id>/", views.table_page, name="table"),
    path("tables/<slug:table_id>/leave", views.leave, name="leave"),
    path("tables/<slug:table_id>/view", views.view),
    path("tables/<slug:table_id>/commands", views.commands),
    path("tables/<slug:table_id>/replay", views.replay, name="replay"),
    path("tables/<slug:table_id>/review", views.review, name="review"),
]
