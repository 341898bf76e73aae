"""Every refusal that a client can get. No message holds a value that a client sent."""

from collections.abc import Sequence
from typing import ClassVar, Literal
from uuid import UUID

from contracts.kit.values import Value, Words

Extra = dict[str, int | str | list[str]]
# What an account can have only so many of.
Limited = Literal[
    "persons",
    "personsWithArchived",
    "consents",
    "documents",
    "documentsWithArchived",
    "scans",
    "uploads",
    "scanMebibytes",
    "templates",
    "templatesWithArchived",
    "verificationRequests",
]


class Reason(Words):
    """Why one field was refused."""

    code: str


class FieldError(Value):
    field: str
    reason: Reason


class Refusal(Value):
    """A problem as data, so that it can be stored and later told in either language."""

    status: int
    code: str
    title: Words
    errors: list[FieldError]
    extra: Extra
    retry_after: int | None


class Problem(Exception):
    status: ClassVar[int] = 409
    code: ClassVar[str]
    title: ClassVar[Words]
    retry_after: int | None = None

    def __init__(self, *errors: FieldError, extra: Extra | None = None) -> None:
        super().__init__(self.code)
        self.errors = list(errors)
        self.extra = extra or {}

    def refusal(self) -> Refusal:
        return Refusal(
            self.status, self.code, self.title, self.errors, self.extra, self.retry_after
        )


Problems = tuple[type[Problem], ...]


class Unavailable(Problem):
    status = 503
    retry_after = 1


class Outage(Unavailable):
    """PostgreSQL or the keys are away. This is never a command's outcome: the work waits."""


# The request


class BadRequest(Problem):
    status, code = 400, "PROFILE_BAD_REQUEST"
    title = Words("The body is not valid JSON.", "Тело запроса не является корректным JSON.")


class NestedTooDeep(BadRequest):
    title = Words("The body is nested too deeply.", "Слишком глубокая вложенность в теле запроса.")


class BadGzip(BadRequest):
    title = Words("The body is not one whole gzip stream.", "Тело запроса не является целым gzip.")


class NotHttp(BadRequest):
    title = Words(
        "The request is cut short, or is not HTTP that this service takes.",
        "Запрос оборван или не соответствует протоколу HTTP.",
    )


class Unauthenticated(Problem):
    status, code = 401, "PROFILE_UNAUTHENTICATED"
    title = Words("A valid bearer token is required.", "Нужен действующий токен доступа.")


class Forbidden(Problem):
    status, code = 403, "PROFILE_FORBIDDEN"
    title = Words("You may not do this.", "Недостаточно прав для этого действия.")


class OwnAccount(Forbidden):
    title = Words(
        "This concerns your own account: ask a colleague.",
        "Это касается вашей учётной записи: обратитесь к коллеге.",
    )


class RouteNotFound(Problem):
    status, code = 404, "PROFILE_ROUTE_NOT_FOUND"
    title = Words("There is no such address.", "Такого адреса нет.")


class RecordNotFound(Problem):
    status, code = 404, "PROFILE_RECORD_NOT_FOUND"
    title = Words("There is no such record.", "Запись не найдена.")


class MethodNotAllowed(Problem):
    status, code = 405, "PROFILE_METHOD_NOT_ALLOWED"
    title = Words("The address does not take this method.", "Адрес не принимает этот метод.")


class BodyTimedOut(Problem):
    status, code = 408, "PROFILE_BODY_TIMED_OUT"
    title = Words(
        "The data did not arrive in time. Check the connection and send it again.",
        "Данные не дошли вовремя. Проверьте связь и отправьте их ещё раз.",
    )


class VersionConflict(Problem):
    status, code = 412, "PROFILE_VERSION_CONFLICT"
    title = Words(
        "The record has changed since you read it.", "Запись изменилась с момента чтения."
    )


class BodyTooLarge(Problem):
    status, code = 413, "PROFILE_BODY_TOO_LARGE"
    title = Words("The body is too large.", "Тело запроса слишком велико.")


class AddressTooLong(Problem):
    status, code = 414, "PROFILE_ADDRESS_TOO_LONG"
    title = Words("The address is too long.", "Адрес запроса слишком длинный.")


class UnsupportedEncoding(Problem):
    status, code = 415, "PROFILE_UNSUPPORTED_ENCODING"
    title = Words(
        "Send the body uncompressed. Only JSON may be gzipped, with Content-Encoding: gzip.",
        "Отправьте тело без сжатия. Сжать можно только JSON, указав Content-Encoding: gzip.",
    )


class HeadersTooLarge(Problem):
    status, code = 431, "PROFILE_HEADERS_TOO_LARGE"
    title = Words(
        "A header is too long, or there are too many.",
        "Заголовок запроса слишком длинный, или их слишком много.",
    )


class ValidationFailed(Problem):
    status, code = 422, "PROFILE_VALIDATION_FAILED"
    title = Words("Some fields are not valid.", "Некоторые поля заполнены неверно.")


class IdempotencyKeyReused(Problem):
    status, code = 422, "PROFILE_IDEMPOTENCY_KEY_REUSED"
    title = Words(
        "This Idempotency-Key was used for another request.",
        "Этот Idempotency-Key уже использован для другого запроса.",
    )


class RateLimited(Problem):
    status, code = 429, "PROFILE_RATE_LIMITED"
    title = Words("Too many requests.", "Слишком много запросов.")

    def __init__(self, retry_after: int) -> None:
        super().__init__()
        self.retry_after = retry_after


class TooManyParked(Problem):
    status, code = 429, "PROFILE_TOO_MANY_PENDING_COMMANDS"
    title = Words("Too many changes are waiting.", "Слишком много изменений ждёт выполнения.")
    retry_after = 5


class CommandCancelled(Problem):
    code = "PROFILE_COMMAND_CANCELLED"
    title = Words(
        "The change could not be saved, and an operator has cancelled it. Send it again.",
        "Изменение не удалось сохранить, и оператор отменил его. Отправьте его снова.",
    )


# The account


class ProfileNotFound(Problem):
    status, code = 404, "PROFILE_NOT_FOUND"
    title = Words("The profile does not exist yet.", "Профиль ещё не создан.")
    retry_after = 2


class Blocked(Problem):
    status, code = 403, "PROFILE_BLOCKED"
    title = Words("The account is blocked.", "Учётная запись заблокирована.")


class Erased(Problem):
    status, code = 410, "PROFILE_ERASED"
    title = Words("The data has been erased.", "Данные удалены.")


class UserTypeNotAllowed(Problem):
    status, code = 403, "PROFILE_USER_TYPE_NOT_ALLOWED"
    title = Words("This is for investors only.", "Это доступно только инвесторам.")


class ManagedExternally(Problem):
    status, code = 403, "PROFILE_MANAGED_EXTERNALLY"
    title = Words(
        "This name and these contacts are managed elsewhere.",
        "ФИО и контакты этой учётной записи изменяются в другой системе.",
    )


class LimitReached(Problem):
    code = "PROFILE_LIMIT_REACHED"
    title = Words("No more records of this kind fit.", "Достигнут предел числа записей.")

    def __init__(self, kind: Limited, limit: int) -> None:
        super().__init__(extra={"kind": kind, "limit": limit})


class ScanQuotaReached(LimitReached):
    title = Words(
        "Your account has no room for more scans. Remove those that you no longer need: their "
        "room, and that of unfinished uploads, is free a day later. Archiving frees none.",
        "Место для сканов закончилось. Удалите ненужные сканы: место от них и от незавершённых "
        "загрузок освободится через сутки. Перенос в архив места не освобождает.",
    )

    def __init__(self, mebibytes: int) -> None:
        super().__init__("scanMebibytes", mebibytes)


# Persons, documents and templates


class SelfExists(Problem):
    code = "PROFILE_SELF_EXISTS"
    title = Words("Your own details are already in the profile.", "Ваши данные уже есть в профиле.")


class PersonArchived(Problem):
    code = "PROFILE_PERSON_ARCHIVED"
    title = Words("This person is archived.", "Данные этого человека в архиве.")


class PersonNotArchived(Problem):
    code = "PROFILE_PERSON_NOT_ARCHIVED"
    title = Words("This person is not archived.", "Данные этого человека не в архиве.")


class PersonIncomplete(Problem):
    code = "PROFILE_PERSON_INCOMPLETE"
    title = Words("The person has no name yet.", "Не указаны фамилия и имя человека.")


class ConsentWithdrawn(Problem):
    code = "PROFILE_CONSENT_WITHDRAWN"
    title = Words(
        "The person has withdrawn their consent.", "Согласие на обработку данных отозвано."
    )

    def __init__(self, person_ids: Sequence[UUID]) -> None:
        super().__init__(extra={"personIds": [str(each) for each in person_ids]})


class ConsentLocked(Problem):
    code = "PROFILE_CONSENT_LOCKED"
    title = Words(
        "The person withdrew their consent through support, and can give it again only there.",
        "Человек отозвал согласие через поддержку, и дать его снова может только там.",
    )


class UsedInTemplate(Problem):
    code = "PROFILE_USED_IN_TEMPLATE"
    title = Words("A template for deals uses this record.", "Запись входит в шаблон реквизитов.")

    def __init__(self, template_ids: Sequence[UUID]) -> None:
        super().__init__(extra={"templateIds": [str(each) for each in template_ids]})


class CountryUnknown(Problem):
    status, code = 422, "PROFILE_COUNTRY_UNKNOWN"
    title = Words("The country is not on our list.", "Такой страны нет в списке.")


class DocumentArchived(Problem):
    code = "PROFILE_DOCUMENT_ARCHIVED"
    title = Words("The document is archived.", "Документ в архиве.")


class DocumentDuplicate(Problem):
    code = "PROFILE_DOCUMENT_DUPLICATE"
    title = Words("The account already has this document.", "Такой документ уже добавлен.")


class ScanInvalid(Problem):
    status, code = 422, "PROFILE_SCAN_INVALID"
    title = Words("The file cannot be used as a scan.", "Файл не подходит для скана.")


class AlreadyUploaded(Problem):
    code = "PROFILE_ALREADY_UPLOADED"
    title = Words(
        "Another file was sent to this link. Ask for a new one.",
        "По этой ссылке уже загружен другой файл. Запросите новую.",
    )


class TemplateArchived(Problem):
    code = "PROFILE_TEMPLATE_ARCHIVED"
    title = Words("The template is archived.", "Шаблон в архиве.")


class TemplateNameTaken(Problem):
    code = "PROFILE_TEMPLATE_NAME_TAKEN"
    title = Words("Another template has this name.", "Шаблон с таким названием уже есть.")


# Verification


class VerificationDisabled(Problem):
    status, code = 403, "PROFILE_VERIFICATION_DISABLED"
    title = Words("Verification is switched off.", "Верификация отключена.")


class VerificationExists(Problem):
    code = "PROFILE_VERIFICATION_EXISTS"
    title = Words(
        "A request is already open, or these passports are already approved.",
        "Уже есть открытая заявка, или эти паспорта уже одобрены.",
    )


class VerificationFinal(Problem):
    code = "PROFILE_VERIFICATION_FINAL"
    title = Words(
        "You cannot apply again. Please contact support.",
        "Подать заявку повторно нельзя. Пожалуйста, обратитесь в поддержку.",
    )


class VerificationInvalidState(Problem):
    code = "PROFILE_VERIFICATION_INVALID_STATE"
    title = Words(
        "The request's status does not allow this.", "В текущем статусе заявки это невозможно."
    )


class VerificationIncomplete(Problem):
    status, code = 422, "PROFILE_VERIFICATION_INCOMPLETE"
    title = Words("The request lacks something.", "В заявке не хватает данных.")


class VerificationInProgress(Problem):
    code = "PROFILE_VERIFICATION_IN_PROGRESS"
    title = Words("This record is under review.", "Запись находится на проверке.")


class ReviewNotAssigned(Problem):
    status, code = 403, "PROFILE_REVIEW_NOT_ASSIGNED"
    title = Words("You have not taken this request.", "Заявка не взята вами в работу.")


# Data subjects


class KycChoiceNeeded(Problem):
    """The law may require keeping a decided request, so only whoever erases can say."""

    code = "PROFILE_KYC_CHOICE_NEEDED"
    title = Words(
        "Choose whether the decided verification requests are kept or erased.",
        "Выберите, сохранить или уничтожить заявки, по которым принято решение.",
    )


class ExportIncomplete(Problem):
    code = "PROFILE_EXPORT_INCOMPLETE"
    title = Words(
        "Some records or scans are damaged or lost.",
        "Часть записей или сканов повреждена или утеряна.",
    )

    def __init__(self, gaps: Sequence[str]) -> None:
        super().__init__(extra={"gaps": list(gaps)})


# The service


class InternalError(Problem):
    status, code = 500, "PROFILE_INTERNAL_ERROR"
    title = Words("Something went wrong on our side.", "Внутренняя ошибка сервиса.")


class RecordUnreadable(Problem):
    status, code = 500, "PROFILE_RECORD_UNREADABLE"
    title = Words("A stored record cannot be decrypted.", "Не удалось расшифровать запись.")


class Overloaded(Unavailable):
    code = "PROFILE_OVERLOADED"
    title = Words("The service is overloaded.", "Сервис перегружен.")


class DatabaseUnavailable(Outage):
    code = "PROFILE_DATABASE_UNAVAILABLE"
    title = Words("The database is unavailable.", "База данных недоступна.")


class DatabaseBusy(DatabaseUnavailable):
    """A conflict or a time-out. Other accounts' work may well go through."""


class AccountStuck(Unavailable):
    """One account's conflicts or time-outs do not pass. It is no outage, so nobody else waits."""

    code, title = DatabaseUnavailable.code, DatabaseUnavailable.title


class DatabaseBehind(DatabaseUnavailable):
    title = Words(
        "The database is not migrated for this release.",
        "База данных ещё не обновлена для этой версии сервиса.",
    )


class DatabaseAhead(DatabaseUnavailable):
    title = Words(
        "The database is migrated for a later release, so this one may not write to it.",
        "База данных обновлена для более новой версии сервиса, и эта не может в неё писать.",
    )


class Recovering(Outage):
    code = "PROFILE_RECOVERING"
    title = Words(
        "The service is catching up after a restore of its database.",
        "Сервис приводит данные в порядок после восстановления базы данных.",
    )


class OtherDeployment(Recovering):
    title = Words(
        "The database belongs to another deployment than PIN_DEPLOYMENT names.",
        "База данных принадлежит не той установке, что указана в PIN_DEPLOYMENT.",
    )


class CryptoUnavailable(Outage):
    code = "PROFILE_CRYPTO_UNAVAILABLE"
    title = Words("The encryption keys are unavailable.", "Ключи шифрования недоступны.")


class IdentityUnavailable(Unavailable):
    code = "PROFILE_IDENTITY_UNAVAILABLE"
    title = Words("Tokens cannot be checked now.", "Сейчас невозможно проверить токен.")


class KafkaUnavailable(Unavailable):
    code = "PROFILE_KAFKA_UNAVAILABLE"
    title = Words(
        "Kafka does not answer, or does not let the service create topics.",
        "Kafka не отвечает или не разрешает сервису создавать топики.",
    )


class HandbookUnavailable(Unavailable):
    code = "PROFILE_HANDBOOK_UNAVAILABLE"
    title = Words("The list of countries is unavailable.", "Список стран недоступен.")


class StorageUnavailable(Unavailable):
    code = "PROFILE_STORAGE_UNAVAILABLE"
    title = Words("The file storage is unavailable.", "Хранилище файлов недоступно.")


class StorageNotWritable(StorageUnavailable):
    title = Words(
        "The file storage takes no new files now. Try again later.",
        "Хранилище сейчас не принимает новые файлы. Повторите позже.",
    )


# Of any request that has a body.
OF_BODY: Problems = (BadRequest, BodyTimedOut, BodyTooLarge, UnsupportedEncoding)
# Of a write that may name a country.
OF_COUNTRY: Problems = (CountryUnknown, HandbookUnavailable)
