// What the API's names are called on the page. A test holds these lists to the contracts.

import { words } from "../shell/language.js";

export const TYPES = {
  PassportRu: words("Russian passport", "Паспорт гражданина РФ"),
  PassportBy: words("Belarusian passport", "Паспорт гражданина Беларуси"),
  PassportKz: words("Kazakh passport or ID card", "Паспорт или удостоверение личности Казахстана"),
  PassportCis: words("Passport of a CIS country", "Паспорт страны СНГ"),
  PassportForeign: words("Foreign passport", "Иностранный паспорт"),
  Inn: words("Taxpayer number (INN)", "ИНН"),
  Snils: words("Insurance number (SNILS)", "СНИЛС"),
  BirthCertificateRu: words("Russian birth certificate", "Свидетельство о рождении"),
  MarriageCertificateRu: words("Russian marriage certificate", "Свидетельство о заключении брака"),
  ResidencePermitRu: words("Russian residence permit", "Вид на жительство в РФ"),
  PowerOfAttorney: words("Power of attorney", "Доверенность"),
  Custom: words("Other document", "Другой документ"),
};

const RUSSIAN_INTERNATIONAL = words("Russian international passport", "Загранпаспорт гражданина РФ");

export const COUNTRY = words("Country", "Страна");

export const PERSON_FIELDS = {
  lastName: words("Last name", "Фамилия"),
  firstName: words("First name", "Имя"),
  middleName: words("Middle name", "Отчество"),
  birthDate: words("Date of birth", "Дата рождения"),
  citizenshipCountryId: words("Citizenship", "Гражданство"),
};

// In the order in which they are shown.
export const FIELDS = {
  title: words("Title", "Название"),
  series: words("Series", "Серия"),
  number: words("Number", "Номер"),
  personalNumber: words("Personal number", "Личный номер"),
  iin: words("IIN", "ИИН"),
  issuedAt: words("Date of issue", "Дата выдачи"),
  expiresAt: words("Valid until", "Действует до"),
  issuedBy: words("Issued by", "Кем выдан"),
  divisionCode: words("Division code", "Код подразделения"),
  recordNumber: words("Record number", "Номер актовой записи"),
  marriedAt: words("Date of marriage", "Дата заключения брака"),
  mother: words("Mother", "Мать"),
  father: words("Father", "Отец"),
  birthPlace: words("Place of birth", "Место рождения"),
  registrationAddress: words("Registered address", "Адрес регистрации"),
  extra: words("Other details", "Дополнительно"),
};

export const REJECTION_CODES = {
  DocumentUnreadable: words("A scan cannot be read", "Скан не читается"),
  DocumentExpired: words("A document has expired", "Документ просрочен"),
  DataMismatch: words("The data differs from the scan", "Данные не совпадают со сканом"),
  DocumentMissing: words("A document or page is missing", "Не хватает документа или страницы"),
  SuspectedFraud: words("Suspected fraud", "Подозрение на мошенничество"),
  Other: words("Another reason", "Другая причина"),
};

export const RELEASE = words("Release", "Вернуть");

/** The server's title is in the language of the moment of loading, so ours comes first. */
export function titleOf(paper) {
  const isRussian = paper.countryIsoCode2 === "RU" && /^Passport(Cis|Foreign)$/.test(paper.type);
  const russian = /^\d{10}$/.test(paper.fields.number) ? TYPES.PassportRu : RUSSIAN_INTERNATIONAL;
  return () => paper.fields.title ?? (isRussian ? russian : TYPES[paper.type])?.() ?? paper.title;
}

export function nameOf(person) {
  return [person.lastName, person.firstName, person.middleName].filter(Boolean).join(" ");
}

export function shortId(request) {
  return request.id.slice(-8);
}
