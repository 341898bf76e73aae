"""The words that only customer care needs: for the audit trail, and for an erasure."""

from contracts.kit.values import Words
from contracts.subject import TraceCause

# The readings have their words in the access log, and the trail uses those.
CHANGES = {
    "syncUser": Words("Account updated from identity", "Учётная запись обновлена из identity"),
    "blockUser": Words("Account blocked", "Учётная запись заблокирована"),
    "updateMySettings": Words("Language or time zone set", "Выбран язык или часовой пояс"),
    "createPerson": Words("Person added", "Добавлен человек"),
    "updatePerson": Words("Person's details edited", "Изменены данные человека"),
    "archivePerson": Words("Person archived", "Человек перенесён в архив"),
    "restorePerson": Words("Person restored from the archive", "Человек возвращён из архива"),
    "giveConsent": Words("Consent given", "Дано согласие"),
    "withdrawConsent": Words("Consent withdrawn", "Согласие отозвано"),
    "recordConsent": Words("Consent given through support", "Согласие дано через поддержку"),
    "recordWithdrawal": Words(
        "Consent withdrawn through support", "Согласие отозвано через поддержку"
    ),
    "addPersonDocument": Words("Document added", "Добавлен документ"),
    "updatePersonDocument": Words("Document edited", "Изменён документ"),
    "archivePersonDocument": Words("Document archived", "Документ перенесён в архив"),
    "createScanUpload": Words("Upload of a scan begun", "Начата загрузка скана"),
    "attachDocumentScan": Words("Scan attached", "Прикреплён скан"),
    "removeDocumentScan": Words("Scan removed", "Удалён скан"),
    "createRequisiteTemplate": Words("Template created", "Создан шаблон"),
    "updateRequisiteTemplate": Words("Template edited", "Изменён шаблон"),
    "setDefaultTemplate": Words("Default template chosen", "Выбран основной шаблон"),
    "archiveRequisiteTemplate": Words("Template archived", "Шаблон перенесён в архив"),
    "createVerificationRequest": Words("Request drafted", "Создан черновик заявки"),
    "updateVerificationDraft": Words("Draft request edited", "Изменён черновик заявки"),
    "submitVerification": Words("Request submitted", "Заявка отправлена на проверку"),
    "revokeVerification": Words("Request withdrawn", "Заявка отозвана"),
    "takeVerificationInReview": Words("Request taken for review", "Заявка взята в работу"),
    "releaseVerification": Words("Request put back in the queue", "Заявка возвращена в очередь"),
    "approveVerification": Words("Request approved", "Заявка одобрена"),
    "rejectVerification": Words("Request rejected", "Заявка отклонена"),
    "barApplying": Words("Applying again forbidden", "Повторная подача запрещена"),
    "annulVerification": Words("Decision annulled", "Решение аннулировано"),
    "outdateVerification": Words("Approval ended", "Одобрение перестало действовать"),
    "cancelCommand": Words(
        "A waiting change cancelled by an operator", "Изменение в очереди отменено оператором"
    ),
    "erase": Words("Data erased", "Данные уничтожены"),
    "endKycRetention": Words(
        "Kept requests erased when their time ran out", "Заявки уничтожены по сроку хранения"
    ),
    "catchUp": Words(
        "Records published again after a database restore",
        "Записи опубликованы заново после восстановления базы",
    ),
}
RECORD_KINDS = {
    # What an erasure counts.
    "profile": Words("Account's name and contacts", "ФИО и контакты учётной записи"),
    "persons": Words("Persons", "Люди"),
    "documents": Words("Documents", "Документы"),
    "scans": Words("Scans", "Сканы"),
    "templates": Words("Templates for deals", "Шаблоны реквизитов"),
    "undecided KYC requests": Words("Undecided verification requests", "Заявки без решения"),
    "decided KYC requests": Words("Decided verification requests", "Заявки с решением"),
    "parked commands": Words("Changes waiting to be saved", "Изменения в очереди"),
    "stored outcomes": Words("Copies of recent changes", "Копии недавних изменений"),
    "dead letters": Words("Unapplied updates from identity", "Необработанные события identity"),
    # What a trace is.
    "person": Words("Person", "Человек"),
    "document": Words("Document", "Документ"),
    "template": Words("Template", "Шаблон"),
    "verification": Words("Verification request", "Заявка на проверку"),
}
TRACE_CAUSES = {
    TraceCause.MENTIONS: Words(
        "Its text has one of their names, numbers or contacts",
        "В тексте есть имя, номер документа или контакт этого человека",
    ),
    TraceCause.MAY_SHOW: Words(
        "A document of its type may be about them too",
        "В документе такого типа может быть указан и этот человек",
    ),
    TraceCause.CONTACTS: Words(
        "They represent its person, so its contacts may be theirs",
        "Этот человек указан представителем, и контакты могут принадлежать ему",
    ),
    TraceCause.SAME_PERSON: Words(
        "It may be another entry of the same person", "Возможно, это тот же человек"
    ),
    TraceCause.UNREADABLE: Words(
        "It is damaged, and was not searched", "Запись повреждена, и поиск в ней не выполнен"
    ),
    TraceCause.NAME_UNREADABLE: Words(
        "It is their own and damaged, so other records were not searched for their name",
        "Запись самого человека повреждена, поэтому его имя в других записях не искали",
    ),
}
