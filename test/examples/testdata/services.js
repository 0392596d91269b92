// Fakes of the Apps Script services that button.gs uses. The test supplies `properties` and `post`.

const state = {rows: [], alerts: [], user: '', selected: 2};

const sheet = {
  getActiveCell: () => ({getRow: () => state.selected}),
  getRange(row, column, rows, columns) {
    if (rows < 1) throw new Error('a range has at least one row');
    const values = state.rows.slice(row - 1, row - 1 + rows).map(cells => cells.slice(column - 1, column - 1 + columns));
    return {getValues: () => values, getDisplayValues: () => values.map(cells => cells.map(String))};
  },
};

const SpreadsheetApp = {
  getActiveSheet: () => sheet,
  getUi: () => ({alert: text => state.alerts.push(text)}),
};

const PropertiesService = {getScriptProperties: () => ({getProperty: name => properties[name] ?? null})};
const Session = {getActiveUser: () => ({getEmail: () => state.user})};

const UrlFetchApp = {
  fetch(url, options) {
    if (options.method !== 'post') throw new Error('only POST is faked');
    const [status, text] = post(url, {...options.headers, 'Content-Type': options.contentType}, options.payload);
    if (status >= 400 && !options.muteHttpExceptions) throw new Error('the request failed');
    return {getResponseCode: () => status, getContentText: () => text};
  },
};
