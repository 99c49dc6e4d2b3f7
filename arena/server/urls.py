"""Every address of `arena serve`, and who may reach it."""

from allauth.account import views as allauth
from allauth.socialaccount import views as social
from allauth.socialaccount.providers.github import views as github
from allauth.socialaccount.providers.openid_connect import views as openid
from django.urls import include, path, re_path

from arena.server import errors
from arena.server.views import (
    account,
    api,
    challenges,
    editor,
    entrant,
    hand_ins,
    jury,
    organiser,
    public,
    reviews,
    team,
)
from arena.server.views.access import for_organiser, for_viewers, member, member_or_organiser, with_account, with_token
from arena.server.views.account import provider_view
from arena.server.views.assets import asset
from arena.server.views.play import contest_play

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.failed

_API = [
    path("leaderboard", for_viewers(api.leaderboard), name="api_leaderboard"),
    path("submissions", with_token(api.upload), name="api_upload"),
    path("submissions/<str:number>", with_token(api.submission), name="api_submission"),
    path("submissions/<str:number>/source", with_token(api.source), name="api_source"),
    path("challenges", with_token(api.challenge), name="api_challenges"),
    path("challenges/<str:number>", with_token(api.challenge_result), name="api_challenge"),
    path("matches", with_token(api.matches), name="api_matches"),
    path("games", with_token(api.games), name="api_games"),
]
# allauth finds its pages by these names.
_ACCOUNTS = [
    path("", with_account(account.account), name="account"),
    path("leave", with_account(account.leave_team), name="leave_team"),
    path("delete", with_account(account.delete), name="delete_account"),
    path("sign-in", allauth.login, name="account_login"),
    path("sign-out", allauth.logout, name="account_logout"),
    path("sign-up", allauth.signup, name="account_signup"),
    path("suspended", allauth.account_inactive, name="account_inactive"),
    path("password", allauth.password_change, name="account_change_password"),
    path("first-password", allauth.password_set, name="account_set_password"),
    path("providers", social.connections, name="socialaccount_connections"),
    path("providers/sign-up", social.signup, name="socialaccount_signup"),
    path("providers/cancelled", social.login_cancelled, name="socialaccount_login_cancelled"),
    path("github", provider_view(github.oauth2_login, "github"), name="github_login"),
    path("github/callback", provider_view(github.oauth2_callback, "github"), name="github_callback"),
    re_path("^(?P<provider_id>openid)$", provider_view(openid.login, "openid_connect"), name="openid_connect_login"),
    re_path(
        "^(?P<provider_id>openid)/callback$",
        provider_view(openid.callback, "openid_connect"),
        name="openid_connect_callback",
    ),
]
_ENTRANT = [
    path("", member_or_organiser(hand_ins.overview), name="entrant"),
    path("upload", member(hand_ins.upload), name="upload"),
    path("submissions/<int:number>/withdraw", member_or_organiser(hand_ins.withdraw), name="withdraw"),
    path("submissions/<int:number>/source", member_or_organiser(hand_ins.upload_source), name="submission_source"),
    path("submissions/<int:number>/input", member_or_organiser(hand_ins.upload_input), name="submission_input"),
    path("versions/<int:number>/source", member_or_organiser(hand_ins.version_source), name="version_source"),
    path("versions/<int:number>/go-back", member(hand_ins.go_back), name="go_back"),
    path("editor", member(editor.page), name="editor"),
    path("challenges", member_or_organiser(challenges.page), name="challenges"),
    path("challenges/<int:number>", member_or_organiser(challenges.result), name="challenge"),
    path("challenges/<int:number>/stop", member_or_organiser(challenges.stop), name="stop_challenge"),
    path("challenges/<int:number>/games/<int:game>", member_or_organiser(challenges.replay), name="challenge_game"),
    path("games", member_or_organiser(entrant.games), name="games"),
    path("games/<str:game>/input", member_or_organiser(entrant.game_input), name="game_input"),
    path("team", member_or_organiser(team.page), name="team"),
    path("team/invite", member(team.invite_teammate), name="invite_teammate"),
    path("label", member_or_organiser(team.relabel), name="relabel"),
    path("retire", member_or_organiser(team.retire), {"is_retired": True}, "retire"),
    path("bring-back", member_or_organiser(team.retire), {"is_retired": False}, "bring_back"),
    path("tokens/<int:number>/revoke", member_or_organiser(team.revoke), name="revoke"),
]
_ORGANISER = [
    path("", for_organiser(organiser.overview), name="organiser"),
    path("confirm", for_organiser(organiser.confirm_edit), name="confirm_edit"),
    path("people", for_organiser(organiser.people), name="people"),
    path("people/roster", for_organiser(organiser.invite_roster), name="invite_roster"),
    path("people/<int:number>", for_organiser(organiser.person), name="person"),
    path("people/<int:number>/delete", for_organiser(account.delete), name="delete_person"),
    path("people/<int:number>/reset", for_organiser(organiser.reset_password), name="reset_password"),
    path("people/<int:number>/suspend", for_organiser(organiser.suspend), {"suspended": True}, "suspend"),
    path("people/<int:number>/restore", for_organiser(organiser.suspend), {"suspended": False}, "restore"),
    path("jury", for_organiser(jury.page), name="jury"),
    path("announcements", for_organiser(organiser.announcements), name="announcements"),
    path("announcements/<int:number>/remove", for_organiser(organiser.remove_announcement), name="remove_announcement"),
    path("grades", for_organiser(organiser.grades), name="grades"),
    path("logs", for_organiser(organiser.logs), name="logs"),
]

urlpatterns = [
    path("healthz", public.health, name="health"),
    path("api/v1/", include(_API)),
    path("account/", include(_ACCOUNTS)),
    path("join/<str:secret>", account.join, name="join"),
    path("reset/<str:secret>", account.reset, name="reset"),
    path("me", with_account(account.home), name="home"),
    path("entrants/<int:entrant>/", include(_ENTRANT)),
    path("organiser/", include(_ORGANISER)),
    path("play/", include("arena.server.play.urls"), {"service": contest_play}),
    path("downloads/", public.downloads, name="downloads"),
    path("downloads/contest.yaml", public.rules_file, name="rules_file"),
    path("downloads/<slug:language>.zip", public.starter, name="starter"),
    path("downloads/<str:name>.whl", public.wheel, name="wheel"),
    path("protocol/<str:name>", public.guide, name="guide"),
    path("review/<path:address>", for_viewers(reviews.review), name="review"),
    path("assets/<str:name>", asset),
    re_path(r"^(?!api/)(?P<address>.*)$", for_viewers(public.site), name="site"),
]
