"""Users, groups and grants over REST, and who the caller is."""

from typing import Any

from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.permissions import BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from xplane_admin.access import queries, services, sessions
from xplane_admin.access.filters import SearchFilter
from xplane_admin.access.models import Grant, Level, User
from xplane_admin.api.common.auth import HasAccess
from xplane_admin.api.common.base import StrictViewSet
from xplane_admin.api.common.bodies import StrictSerializer
from xplane_admin.core import clusters

LEVELS = Level.values
MAX_NAME = 150
MAX_NAMES = 1000
_FROM_PROVIDER = "Whether members of the OpenID provider's group of the same name join it."


def _names(about: str, **options: Any) -> s.ListField:
    child = s.CharField(max_length=MAX_NAME)
    return s.ListField(child=child, max_length=MAX_NAMES, help_text=about, **options)


def _optional(about: str, most: int = MAX_NAME) -> s.CharField:
    return s.CharField(required=False, allow_blank=True, max_length=most, help_text=about)


def _version_field() -> s.CharField:
    about = "As it was read. If it has changed since, the answer is 409 and nothing is written."
    return s.CharField(required=False, max_length=MAX_NAME, help_text=about)


class _VersionedSerializer(s.Serializer[Any]):
    version = s.SerializerMethodField(help_text="Send it with a PATCH, to detect a conflict.")

    def get_version(self, row: User | Group) -> str:
        return queries.version(row)


class GrantSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    user = s.CharField(allow_null=True)
    group = s.CharField(allow_null=True)
    role = s.ChoiceField(LEVELS)
    cluster = s.CharField(help_text="Empty for every cluster.")
    namespace = s.CharField(help_text="Empty for every namespace, and for what belongs to none.")
    declared = s.BooleanField(help_text="Whether the access file manages it.")
    created_at = s.DateTimeField()
    warning = s.CharField(help_text="Why it gives access to nothing yet, if so.")


class NewGrantSerializer(StrictSerializer):
    user = _optional("Give this or `group`.")
    group = _optional("Give this or `user`.")
    role = s.ChoiceField(LEVELS)
    # Required and untrimmed, so that neither a forgotten field nor a space grants everything.
    cluster = s.CharField(
        allow_blank=True,
        trim_whitespace=False,
        help_text="A name, a pattern such as `prod-*`, or empty for every cluster.",
    )
    namespace = s.CharField(
        allow_blank=True,
        trim_whitespace=False,
        max_length=63,
        help_text="A name, a pattern such as `team-a-*`, or empty for the whole cluster.",
    )


class UserSerializer(_VersionedSerializer):
    id = s.IntegerField()
    username = s.CharField()
    active = s.BooleanField(source="is_active")
    superuser = s.BooleanField(source="is_superuser", help_text="An admin of everything.")
    local = s.BooleanField(source="is_local", help_text="False for the OpenID provider's.")
    has_password = s.BooleanField(source="has_usable_password")
    groups = s.ListField(child=s.CharField(), source="groups.all")
    last_login = s.DateTimeField(allow_null=True)


class _PasswordSerializer(StrictSerializer):
    password = s.CharField(required=False, max_length=1000, trim_whitespace=False)


class NewUserSerializer(_PasswordSerializer):
    username = s.CharField(max_length=MAX_NAME)
    groups = _names("The groups to join.", required=False)


class UserChangeSerializer(_PasswordSerializer):
    active = s.BooleanField(required=False)
    groups = _names("All of the user's groups. Send `version` with it.", required=False)
    add_groups = _names("The groups to join.", required=False)
    remove_groups = _names("The groups to leave.", required=False)
    version = _version_field()


class GroupSerializer(_VersionedSerializer):
    id = s.IntegerField()
    name = s.CharField()
    members = s.ListField(child=s.CharField(), source="user_set.all")
    from_provider = s.SerializerMethodField(help_text=_FROM_PROVIDER)

    declared = s.SerializerMethodField(help_text="Whether the access file manages it.")

    def get_declared(self, group: Group) -> bool:
        return hasattr(group, "declared")

    def get_from_provider(self, group: Group) -> bool:
        return queries.is_from_provider(group)


class NewGroupSerializer(StrictSerializer):
    name = s.CharField(max_length=MAX_NAME)
    members = _names("Usernames.", required=False)
    from_provider = s.BooleanField(required=False, help_text=_FROM_PROVIDER)


class GroupChangeSerializer(StrictSerializer):
    members = _names("The usernames of all its members. Send `version` with it.", required=False)
    add_members = _names("Usernames.", required=False)
    remove_members = _names("Usernames.", required=False)
    from_provider = s.BooleanField(required=False, help_text=_FROM_PROVIDER)
    version = _version_field()


class MeSerializer(UserSerializer):
    grants = GrantSerializer(many=True, source="held", help_text="Their own, and their groups'.")
    manages_grants = s.BooleanField()
    manages_users = s.BooleanField(help_text="Whether the caller may manage users and groups.")
    actions_enabled = s.BooleanField(help_text="If false, nobody can write to a cluster.")


class _IsAdmin(BasePermission):
    message = services.ONLY_ADMINS

    def has_permission(self, request: Request, view: object) -> bool:
        return queries.manages_grants(request.user)


class _IsGlobalAdmin(BasePermission):
    message = services.ONLY_GLOBAL_ADMINS

    def has_permission(self, request: Request, view: object) -> bool:
        return queries.manages_people(request.user)


class _AdminViewSet(ListModelMixin, RetrieveModelMixin, StrictViewSet):
    lookup_value_converter = "int"
    filterset_class = SearchFilter
    permission_classes = [HasAccess, _IsGlobalAdmin]

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, ValidationError):
            exc = s.ValidationError(exc.message_dict)
        return super().handle_exception(exc)


class UserViewSet(_AdminViewSet):
    """Accounts. For admins of every cluster and namespace."""

    serializer_class = UserSerializer

    def get_queryset(self) -> QuerySet[User]:
        return queries.users()

    @extend_schema(request=NewUserSerializer, responses={201: UserSerializer})
    def create(self, request: Request) -> Response:
        """Creates a user. Without a password, the user needs a sign-in link or a token."""
        user = services.add_user(self.actor, **self.body(NewUserSerializer))
        return Response(UserSerializer(user).data, 201)

    @extend_schema(request=UserChangeSerializer)
    def partial_update(self, request: Request, id: int) -> Response:
        user = self.get_object()
        body = self.body(UserChangeSerializer)
        services.change_user(self.actor, user, **body)
        if "password" in body:
            sessions.keep_signed_in(request._request, user)
        return Response(UserSerializer(user).data)

    def destroy(self, request: Request, id: int) -> Response:
        """Deletes a user, with their grants and tokens. The audit trail keeps their name."""
        services.remove_user(self.actor, self.get_object())
        return Response(status=204)


class GroupViewSet(_AdminViewSet):
    """Sets of users that hold grants together. For admins of every cluster and namespace."""

    serializer_class = GroupSerializer

    def get_queryset(self) -> QuerySet[Group]:
        return queries.groups()

    @extend_schema(request=NewGroupSerializer, responses={201: GroupSerializer})
    def create(self, request: Request) -> Response:
        group = services.add_group(self.actor, **self.body(NewGroupSerializer))
        return Response(GroupSerializer(group).data, 201)

    @extend_schema(request=GroupChangeSerializer)
    def partial_update(self, request: Request, id: int) -> Response:
        group = self.get_object()
        if body := self.body(GroupChangeSerializer):
            services.change_group(self.actor, group, **body)
        return Response(GroupSerializer(group).data)

    def destroy(self, request: Request, id: int) -> Response:
        """Deletes a group, with its grants."""
        services.remove_group(self.actor, self.get_object())
        return Response(status=204)


class GrantViewSet(_AdminViewSet):
    """Who holds which role where, within what the caller is an admin of."""

    queryset = Grant.objects.none()  # tells the schema the model, with no database
    serializer_class = GrantSerializer
    permission_classes = [HasAccess, _IsAdmin]

    def get_queryset(self) -> QuerySet[Grant]:
        return queries.grants(self.request.user)

    @extend_schema(request=NewGrantSerializer, responses={201: GrantSerializer})
    def create(self, request: Request) -> Response:
        new = services.grant(self.actor, **self.body(NewGrantSerializer))
        return Response(GrantSerializer(new).data, 201)

    def destroy(self, request: Request, id: int) -> Response:
        services.revoke(self.actor, self.get_object())
        return Response(status=204)


class MeViewSet(StrictViewSet):
    permission_classes = [IsAuthenticated]
    serializer_class = MeSerializer

    def retrieve(self, request: Request) -> Response:
        """Who the caller is, and what they may do. It needs no grant."""
        user = self.actor
        vars(user).update(
            held=queries.grants_of(user),
            manages_grants=queries.manages_grants(user),
            manages_users=queries.manages_people(user),
            actions_enabled=not clusters.why_all_read_only(),
        )
        return Response(MeSerializer(user).data)
